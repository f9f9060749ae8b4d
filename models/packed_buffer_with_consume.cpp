// The packed triple buffer is right with release and consume, because each slot is reached through the loaded byte.
#include "frames.h"
#include "packed_triple_buffer.h"

int main() { models::pass_frames<models::PackedTripleBuffer<models::Frame, std::memory_order_consume>>(); }
