/* Finding the meta that declares a page's encoding, and the first byte that depends on it.
 *
 * Two tokenizers read ahead of the real one. The standard's prescan covers the first bytes and
 * knows no raw text. A later meta counts only where a browser's parser would see one. */
#pragma once

#include "sniff/excerpt.h"
#include "tokenizer/tokenizer.h"

/* The standard's prescan reads this many bytes. */
enum { TL_PRESCAN_LENGTH = 1024 };
/* The choice is made from at most this many bytes, starting at the first that needs it. */
enum { TL_SNIFF_WINDOW = 1 << 16 };

/* Whether a label names an encoding. The label is valid during the call only. */
typedef bool tl_label_judge(void *client, tl_bytes label);

typedef struct tl_sniffer {
    uint64_t needed_at;   /* the first escape or byte beyond ASCII; UINT64_MAX if none so far */
    uint64_t declared_at; /* the end of the meta that the judge accepted; UINT64_MAX likewise */
    uint64_t length;      /* of the input so far */
    tl_context context;   /* its status tells whether memory ran out */

    /* The rest is private. */
    tl_label_judge *judge;
    void *client;
    tl_tokenizer prescan, late;
    tl_buffer scratch;
    uint8_t lead_in[TL_PASSAGE_MARGIN];
    bool has_left_head, has_given_up;
} tl_sniffer;

/* NULL if memory ran out. A tag past a limit ends the search; the real parse will report it. */
tl_sniffer *tl_sniffer_new(const tl_limits *limits, tl_label_judge *judge, void *client);
/* Takes NULL too. */
void tl_sniffer_free(tl_sniffer *sniffer);

/* The chunk is borrowed during the call only. Feed no more once a meta is accepted. */
void tl_sniffer_feed(tl_sniffer *sniffer, tl_bytes chunk, bool is_last);

/* The last bytes before `needed_at`, which a stream has passed on; NULs where there were none. */
static inline tl_bytes tl_sniffer_lead_in(const tl_sniffer *sniffer) {
    return (tl_bytes){sniffer->lead_in, sizeof sniffer->lead_in};
}
