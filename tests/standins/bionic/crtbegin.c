// What the NDK's start-up objects add: the note, and a handle in memory that becomes read-only.
__attribute__((section(".note.android.ident"), aligned(4), used)) static const struct {
  int name_size, size, type;
  char name[8];
  int api;
  char release[64], build[64];
} note = {8, 132, 1, "Android", __ANDROID_API__, "test"};

__attribute__((visibility("hidden"))) void *const __dso_handle = (void *)&__dso_handle;

void __cxa_finalize(void *);
__attribute__((destructor)) static void on_dlclose(void) { __cxa_finalize(__dso_handle); }
