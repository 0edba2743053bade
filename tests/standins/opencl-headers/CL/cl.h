#ifdef __cplusplus
extern "C"
#endif
int
clFinish(void *queue);
