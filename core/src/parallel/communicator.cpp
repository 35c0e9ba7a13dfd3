#include "parallel/communicator.hpp"

#include <array>

namespace forcelink {
namespace {

template <class Byte>
std::vector<Transport::Message<Byte>> messages_in(Byte* bytes, const Communicator::Counts& counts,
                                                  std::size_t size) {
  std::vector<Transport::Message<Byte>> messages;
  for (int rank = 0; rank < std::ssize(counts); bytes += counts[rank++] * size) {
    if (counts[rank] > 0) messages.push_back({rank, {bytes, counts[rank] * size}});
  }
  return messages;
}

}  // namespace

void Communicator::send(int rank, std::string_view bytes) const {
  const std::uint64_t size = bytes.size();
  const std::array<Transport::Outgoing, 2> parts = {
      {{rank, std::as_bytes(std::span(&size, 1))}, {rank, std::as_bytes(std::span(bytes))}}};
  transport_->exchange(parts, {});
}

std::string Communicator::receive(int rank) const {
  const auto fill = [&](auto elements) {
    transport_->exchange({}, std::array{Transport::Incoming{rank, std::as_writable_bytes(elements)}});
  };
  std::uint64_t size = 0;
  fill(std::span(&size, 1));
  std::string bytes(size, '\0');
  fill(std::span(bytes));
  return bytes;
}

std::string Communicator::from_first(std::string bytes) const {
  if (!is_first()) return receive(0);
  for (int rank = 1; rank < count(); ++rank) send(rank, bytes);
  return bytes;
}

std::vector<std::string> Communicator::to_first(std::string bytes) const {
  std::vector<std::string> all;
  if (is_first()) {
    all.push_back(std::move(bytes));
    for (int rank = 1; rank < count(); ++rank) all.push_back(receive(rank));
  } else {
    send(0, bytes);
  }
  return all;
}

Communicator::Counts Communicator::announce(const Counts& outgoing) const {
  Counts incoming(outgoing.size());
  transport_->all_to_all(outgoing, incoming);
  return incoming;
}

void Communicator::exchange(const void* out, const Counts& outgoing, void* in, const Counts& incoming,
                            std::size_t size) const {
  transport_->exchange(messages_in(static_cast<const std::byte*>(out), outgoing, size),
                       messages_in(static_cast<std::byte*>(in), incoming, size));
}

}  // namespace forcelink
