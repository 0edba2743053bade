int flatbuffers_version();
