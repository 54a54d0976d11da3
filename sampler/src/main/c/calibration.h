/*
 * Corrects the interval of young threads. They all draw from the same few hundred numbers, whose mean
 * is off by some 6%. Each one's events are set against the JVM's exact count of its bytes, and the
 * ratio so far scales the interval of later events. An event's own weight never depends on itself.
 */
#ifndef STATMEM_CALIBRATION_H
#define STATMEM_CALIBRATION_H

#include <stdbool.h>
#include <stdint.h>

/* A young thread's account. It belongs to that thread, and is closed when zeroed. */
typedef struct {
  bool open;
  int64_t period;
  int64_t start_position;   /* the program's bytes on this thread at the opening */
  int64_t estimated_bytes;  /* what its events stood for, uncorrected */
} calibration_account;

/* Forgets the ratio. Called before events are enabled. */
void calibration_reset(void);

/* Voids the open accounts, which will miss events. Any thread may call it. */
void calibration_on_pause(void);

void calibration_open(calibration_account *account, int64_t position);

/* Books an event, and returns whether the thread is young no longer and should close its account. */
bool calibration_book(calibration_account *account, int64_t estimated_bytes);

void calibration_close(calibration_account *account, int64_t position);

/* Returns the true mean of a young thread's gaps, for the interval that the JVM was given. */
int64_t calibration_correct(int64_t interval_bytes);

#endif
