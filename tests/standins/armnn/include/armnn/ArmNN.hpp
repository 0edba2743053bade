#pragma once
int network();
int layer();
int runtime();
