/* The Sarsa(lambda) of sarsa.h on a task of any size: Crossing, in plugins.py.
 *
 *   cc -O3 -march=native -DDIMENSIONS=4 -DACTIONS=16 -DSHIFTS=1,3,5,7 sarsa_crossing.c -lm */

/* A feature's actions lie together, so that many are summed in few cache lines. */
#define WEIGHT(feature, action) ((feature) * ACTIONS + (action))
#include "sarsa.h"

static inline void start(double *state) {
    state[0] = 0;
    for (int d = 1; d < DIMENSIONS; d++) state[d] = uniform();
}

static inline int move(double *state, int action) {
    double heading = action * (1.0 / (ACTIONS - 1)), total = 0;
    for (int d = 1; d < DIMENSIONS; d++) {
        double place = state[d] + 0.004 * d + 0.01 * heading;
        total += state[d] = place < 1 ? place : place - 1;
    }
    state[0] += 0.002 + 0.02 * fabs(total * (1.0 / (DIMENSIONS - 1)) - heading);
    return state[0] >= 1;
}

static inline void locate(const double *state, unsigned *slots) {
    for (int d = 0; d < DIMENSIONS; d++) slots[d] = state[d] * (TILINGS * TILES);
}
