// One stressed program, waiting in a process of its own to fork rounds. See board.h.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/stress/board.h"

namespace ordo::stress {

// Destroying it kills the program and whatever that has started. Failures to run it are thrown.
class Server {
 public:
  Server(const std::filesystem::path& program, const std::vector<std::string>& arguments);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  void start_round(std::uint32_t seed, bool allow_leaks);
  // The round's wait status, if it ends within about `patience`.
  std::optional<int> wait(std::chrono::milliseconds patience);

  Board& board() { return *board_; }
  // The end of what the round has printed so far.
  const std::string& output() const { return output_; }
  const std::string& errors() const { return errors_; }

 private:
  class Descriptor {
   public:
    Descriptor() = default;
    explicit Descriptor(int number);  // Moves it out of the way of those that the program expects.
    Descriptor& operator=(Descriptor&& other) noexcept {
      std::swap(number_, other.number_);
      return *this;
    }
    ~Descriptor();
    operator int() const { return number_; }

   private:
    int number_ = -1;
  };

  void collect();

  Board* board_ = nullptr;
  pid_t process_ = 0;
  Descriptor orders_, unread_orders_, answers_, standard_output_, standard_error_;
  std::string output_, errors_;
};

}  // namespace ordo::stress
