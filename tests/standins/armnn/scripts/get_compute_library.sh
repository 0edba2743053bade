DEFAULT_CLFRAMEWORKREVISION="branches/arm_compute_24_02" # Release 24.02
