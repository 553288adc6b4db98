/* Sarsa(lambda) on tiles as a careful C programmer writes it.
 * One fused loop, sizes fixed at compile time, replacing traces kept in a list of active
 * entries and dropped below a cutoff. Greedy, ties broken at random, gamma = 1, reward -1.
 *
 * A task defines DIMENSIONS, ACTIONS, SHIFTS (each axis's displacement from one tiling to the next) and
 * WEIGHT(feature, action), includes this file, and then defines start, move and locate.
 *
 * Prints learning steps per CPU second, then the mean length of the finished episodes. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#ifndef TILINGS
#define TILINGS 8
#endif
#ifndef TILES
#define TILES 8
#endif
#ifndef LAMBDA
#define LAMBDA 0.9
#endif
#ifndef STEPS
#define STEPS 1000000
#endif
#define RUNS 3
#define ALPHA (0.5 / TILINGS)
#define TRACE_CUTOFF 0.01
#define SIDE (TILES + 1)
#define AXIS(d) (d < DIMENSIONS ? SIDE : 1)
#define FEATURES (TILINGS * AXIS(0) * AXIS(1) * AXIS(2) * AXIS(3) * AXIS(4) * AXIS(5) * AXIS(6) * AXIS(7))
_Static_assert(DIMENSIONS <= 8, "FEATURES counts at most 8 axes");

static inline void start(double *state);
static inline int move(double *state, int action);               /* Returns whether the episode ended. */
static inline void locate(const double *state, unsigned *slots); /* Each axis, from 0 to TILINGS * TILES. */

static const unsigned shifts[DIMENSIONS] = {SHIFTS};
static double weights[ACTIONS * FEATURES], traces[ACTIONS * FEATURES];
static int traced[ACTIONS * FEATURES], n_traced;
static uint64_t random_state;

static double uniform(void) {
    random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (random_state >> 11) * 0x1p-53;
}

/* Returns the greedy action; fills in its active features and its value. */
static inline int act(const double *state, int *active, double *value) {
    unsigned slots[DIMENSIONS];
    locate(state, slots);
    double q[ACTIONS] = {0};
    for (unsigned t = 0; t < TILINGS; t++) {
        unsigned tile = t;
        for (int d = 0; d < DIMENSIONS; d++) tile = tile * SIDE + (slots[d] + shifts[d] * t % TILINGS) / TILINGS;
        active[t] = tile;
        for (int a = 0; a < ACTIONS; a++) q[a] += weights[WEIGHT(active[t], a)];
    }
    int best = 0, ties = 1;
    for (int a = 1; a < ACTIONS; a++) {
        if (q[a] > q[best]) best = a, ties = 1;
        else if (q[a] == q[best] && uniform() * ++ties < 1) best = a;
    }
    for (int t = 0; t < TILINGS; t++) active[t] = WEIGHT(active[t], best);
    *value = q[best];
    return best;
}

static inline void learn(const int *active, double target, int terminal) {
    double delta = target;
    for (int t = 0; t < TILINGS; t++) {
        delta -= weights[active[t]];
        if (traces[active[t]] == 0) traced[n_traced++] = active[t];
        traces[active[t]] = 1;
    }
    for (int k = n_traced - 1; k >= 0; k--) {
        int i = traced[k];
        weights[i] += ALPHA * delta * traces[i];
        if ((traces[i] *= LAMBDA) < TRACE_CUTOFF || terminal) {
            traces[i] = 0;
            traced[k] = traced[--n_traced];
        }
    }
}

/* Learns from zero weights for STEPS steps and returns the number of finished episodes. */
static long run(uint64_t seed) {
    int active[TILINGS], next_active[TILINGS], action = 0, terminal = 1;
    double state[DIMENSIONS] = {0}, value = 0;
    long episodes = 0;
    random_state = seed;
    n_traced = 0;
    memset(weights, 0, sizeof weights);
    memset(traces, 0, sizeof traces);
    for (long step = 0; step < STEPS; step++) {
        if (terminal) {
            start(state);
            action = act(state, active, &value);
        }
        terminal = move(state, action);
        if (terminal) {
            learn(active, -1, 1);
            episodes++;
        } else {
            action = act(state, next_active, &value);
            learn(active, -1 + value, 0);
            memcpy(active, next_active, sizeof active);
        }
    }
    return episodes;
}

int main(void) {
    long episodes = 0;
    clock_t start = clock();
    for (int seed = 1; seed <= RUNS; seed++) episodes += run(seed);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC, steps = (double)RUNS * STEPS;
    printf("%.0f %.1f\n", steps / seconds, steps / episodes);
}
