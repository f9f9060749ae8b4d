// The twin of packed_buffer_with_consume.cpp: the same buffer, finding its slots with acquire loads.
#include "frames.h"
#include "packed_triple_buffer.h"

int main() { models::pass_frames<models::PackedTripleBuffer<models::Frame, std::memory_order_acquire>>(); }
