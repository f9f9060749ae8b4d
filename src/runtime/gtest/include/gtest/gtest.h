// GoogleTest, as a model sees it.
//
// The assertions, matchers and printers are GoogleTest's own. Its registry and runner are replaced, because a model
// starts afresh in every execution: a test is a constant in a section, and an execution touches only the one it runs.
// Like GoogleTest, these headers need no more than C++11.
#pragma once
#pragma clang system_header

#include_next <gtest/gtest.h>

#include "gtest/ordo/library.h"
#include "gtest/ordo/registration.h"
#include "gtest/ordo/runner.h"
