#include "driver/Workers.h"

#include <gtest/gtest.h>
#include <sys/time.h>
#include <unistd.h>

namespace mpilint::driver {
namespace {

bool timerRuns() {
  itimerval Left{};
  getitimer(ITIMER_REAL, &Left);
  return timerisset(&Left.it_value);
}

void waitUnderLimit() {
  Deadline Limit(1, "linking");
  pause();
}

TEST(DeadlineDeathTest, EndsWorkThatNeverFinishes) {
  EXPECT_EXIT(waitUnderLimit(), testing::ExitedWithCode(2),
              "linking took more than 1 s; raise --timeout");
}

TEST(Deadline, EndsWithItsWork) {
  {
    Deadline Limit(1000, "linking");
    EXPECT_TRUE(timerRuns());
  }
  EXPECT_FALSE(timerRuns());
  Deadline None(0, "linking");
  EXPECT_FALSE(timerRuns());
}

} // namespace
} // namespace mpilint::driver
