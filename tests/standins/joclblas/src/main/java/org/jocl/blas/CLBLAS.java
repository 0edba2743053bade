package org.jocl.blas;

/** A stand-in for JOCLBLAS's class, which loads its library through JOCL. */
public class CLBLAS {
    static {
        String libraryBaseName = "JOCLBLAS_0_0_1";
        String name = org.jocl.LibUtils.createPlatformLibraryName(libraryBaseName);
        org.jocl.LibUtils.loadLibrary(name, "clBLAS");
    }
}
