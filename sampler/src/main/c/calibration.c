#include "calibration.h"

#include <stdatomic.h>

#define MIB (INT64_C(1) << 20)

/* By then a thread has drawn enough numbers, or is one of few. */
#define YOUNG_BYTES (8 * MIB)

/* The ratio starts as if it had been 1 for this long, which damps the noise of the first threads. */
#define PRIOR_BYTES (32 * MIB)

/* Past this both sums are halved, so that the ratio follows a change of addresses. */
#define MEMORY_BYTES (512 * MIB)

#define MAX_CORRECTION 0.25

/* The sums change together but not atomically. A reader between the two sees a nudged ratio. */
static _Atomic int64_t true_bytes, estimated_bytes;
static _Atomic int64_t period;
static atomic_flag halving = ATOMIC_FLAG_INIT;

void calibration_reset(void) {
  true_bytes = 0;
  estimated_bytes = 0;
}

void calibration_on_pause(void) { period++; }

void calibration_open(calibration_account *account, int64_t position) {
  *account = (calibration_account){.open = true, .period = period, .start_position = position};
}

bool calibration_book(calibration_account *account, int64_t bytes) {
  account->estimated_bytes += bytes;
  return account->estimated_bytes >= YOUNG_BYTES;
}

void calibration_close(calibration_account *account, int64_t position) {
  account->open = false;
  if (account->period != period || position < account->start_position) {
    return;
  }
  true_bytes += position - account->start_position;
  estimated_bytes += account->estimated_bytes;
  if (true_bytes > MEMORY_BYTES && !atomic_flag_test_and_set(&halving)) {
    true_bytes -= true_bytes / 2;
    estimated_bytes -= estimated_bytes / 2;
    atomic_flag_clear(&halving);
  }
}

int64_t calibration_correct(int64_t interval_bytes) {
  double ratio = (double)(true_bytes + PRIOR_BYTES) / (double)(estimated_bytes + PRIOR_BYTES);
  if (ratio < 1 - MAX_CORRECTION || ratio > 1 + MAX_CORRECTION) {
    ratio = ratio < 1 ? 1 - MAX_CORRECTION : 1 + MAX_CORRECTION;
  }
  return (int64_t)((double)interval_bytes * ratio + 0.5);
}
