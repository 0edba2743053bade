"""adb and adbd."""

from ..programs import from_debian

PACKAGES = {
    "bookworm-backports": (
        *("adb", "adbd", "android-libbase", "android-libcutils", "android-liblog"),
        "android-libziparchive",
    ),
    "bookworm": (
        "android-libboringssl",
        "doctest-dev",
        "libbrotli1",
        "libprotobuf32",
        "libusb-1.0-0",
    ),
}

packages = from_debian("adb-packages", PACKAGES, "usr/sbin/adbd")
