class CLBlast { String versionString = "1_5_2"; }
