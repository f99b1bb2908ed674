/* Masks of cards, as in gin_rummy/masks.py. */
#include <stdint.h>

typedef int64_t Cards;

#define CARD(n) ((Cards)1 << (n))
#define ALL (CARD(52) - 1)
#define SUIT 0x1FFF
#define ACES (CARD(0) | CARD(13) | CARD(26) | CARD(39))
#define KINGS (ACES << 12)
#define count __builtin_popcountll
#define EACH(card, cards) \
    for (Cards rest_ = (cards), card; rest_ && (card = __builtin_ctzll(rest_), 1); rest_ &= rest_ - 1)

static int clip(int n, int low, int high) { return n < low ? low : n > high ? high : n; }
static int worth(int card) { return clip(card % 13 + 1, 1, 10); }
static Cards up(Cards c) { return (c & ~KINGS) << 1; }
static Cards down(Cards c) { return (c & ~ACES) >> 1; }
static Cards lowest_bit(Cards c) { return c & -c; }

static int points(Cards c) {
    return count(c & ACES * 0x155) + 2 * count(c & ACES * 0x1E66) + 4 * count(c & ACES * 0x78) +
           8 * count(c & ACES * 0x1F80);
}

static int highest(Cards c) {
    return c ? worth(63 - __builtin_clzll((c | c >> 13 | c >> 26 | c >> 39) & SUIT)) : 0;
}

static Cards worth_at_most(int n) { return n >= 10 ? ALL : n > 0 ? ACES * ((1 << n) - 1) : 0; }
static Cards dearest(Cards c) { return c & ~worth_at_most(highest(c) - 1); }

static Cards in_runs(Cards c) {
    Cards middles = c & up(c) & down(c);
    return middles | middles << 1 | middles >> 1;
}

static Cards set_ranks(Cards a) {
    Cards b = a >> 13, c = a >> 26, d = a >> 39;
    return ((a & b & (c | d)) | (c & d & (a | b))) & SUIT;
}

static Cards completing(Cards a) {
    Cards b = a >> 13, c = a >> 26, d = a >> 39;
    Cards pairs = ((a & b) | (c & d) | ((a | b) & (c | d))) & SUIT;
    return (up(up(a) & a) | down(down(a) & a) | (up(a) & down(a)) | pairs * ACES) & ~a;
}

static Cards extending(Cards melded) {
    Cards runs = in_runs(melded);
    for (int step = 0; step < 2; step++) runs |= up(runs) | down(runs);
    return (runs | set_ranks(melded) * ACES) & ~melded;
}

static int64_t rating(Cards cards, Cards ranks, int discarding) {
    Cards loose = cards ^ in_runs(cards);
    int64_t best = (int64_t)(points(loose) - (discarding ? highest(loose) : 0)) << 52 | loose;
    while (ranks) {
        Cards rank = lowest_bit(ranks) * ACES, same = cards & rank;
        ranks &= ranks - 1;
        for (Cards spare = same == rank ? same : 0;; spare &= spare - 1) {
            int64_t made = rating((cards ^ same) | lowest_bit(spare), ranks, discarding);
            if (made < best) best = made;
            if (!spare) break;
        }
    }
    return best;
}

typedef struct { int deadwood; Cards loose; } Arranged;

static Arranged arrange(Cards hand, int discarding) {
    int64_t best = rating(hand, set_ranks(hand), discarding);
    return (Arranged){best >> 52, best & ALL};
}
