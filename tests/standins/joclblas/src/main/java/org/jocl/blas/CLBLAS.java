class CLBLAS { String libraryBaseName = "JOCLBLAS_0_0_1"; }
