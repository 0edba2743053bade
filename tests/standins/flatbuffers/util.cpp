int flatbuffers_version() { return 23; }
