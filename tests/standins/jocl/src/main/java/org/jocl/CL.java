class CL { String versionString = "2_0_6"; }
