#include "physics/philox.hpp"

#include <random>

#include <gtest/gtest.h>

#if __has_include(<Random123/philox.h>)
#include <Random123/philox.h>
#endif

namespace forcelink {
namespace {

TEST(Philox, MatchesRandom123) {
#if __has_include(<Random123/philox.h>)
  std::mt19937 engine(1);
  const auto bits = [&] { return static_cast<std::uint32_t>(engine()); };
  for (int trial = 0; trial < 1000; ++trial) {
    const philox4x32_ctr_t counter = {{bits(), bits(), bits(), bits()}};
    const philox4x32_key_t key = {{bits(), bits()}};
    const RandomBits ours =
        philox(std::uint64_t{key[1]} << 32 | key[0], {counter[0], counter[1], counter[2], counter[3]});
    ASSERT_EQ((philox4x32_ctr_t{{ours.a, ours.b, ours.c, ours.d}}), philox4x32(counter, key));
  }
#else
  GTEST_SKIP() << "Random123 is not installed";
#endif
}

TEST(Philox, PairNoiseDoesNotRepeatAfter2To32Steps) {
  for (std::uint64_t step = 0; step < 100; ++step) {
    EXPECT_NE(pair_noise<double>(7, step, 1, 2),
              pair_noise<double>(7, step + (std::uint64_t{1} << 32), 1, 2));
  }
}

}  // namespace
}  // namespace forcelink
