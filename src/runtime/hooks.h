// The hooks that the modelled library calls build on; hooks.cpp has them all.
#pragma once

#include <cstddef>

#include "engine/operation.h"

struct Exchanged {
  ordo::engine::Value seen;
  ordo::engine::Value won;
};

extern "C" {
ordo::engine::Value __ordo_load(const void* pointer, std::size_t size, int order);
void __ordo_store(void* pointer, std::size_t size, ordo::engine::Value value, int order);
ordo::engine::Value __ordo_update(void* pointer, std::size_t size, int update, ordo::engine::Value operand, int order);
Exchanged __ordo_compare_exchange(void* pointer, std::size_t size, ordo::engine::Value expected,
                                  ordo::engine::Value desired, int success, int failure);
}
