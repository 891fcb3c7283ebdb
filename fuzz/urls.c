/* The readers of CSS and of other values that hold URLs, and the shortcuts for plain URLs. The
 * markup is taken for one value. */
#include "css/declarations.h"
#include "harness.h"
#include "urls/normal_url.h"
#include "urls/plain_url.h"
#include "urls/values.h"

static bool lies_within(tl_bytes part, tl_bytes whole) {
    return part.data >= whole.data && part.data + part.length <= whole.data + whole.length;
}

static void check_shortcuts(job *j, tl_bytes reference) {
    tl_base_url base = tl_split_base_url(TL_LITERAL("https://example.org/a/b?c#d"));
    note(tl_needs_no_base(&base, reference) << 1 | tl_has_scheme(reference, TL_LITERAL("a:")));
    CHECK(tl_normal_length(reference, false) <= reference.length);
    tl_plain_url pieces;
    tl_buffer url = {0};
    if (tl_join_plain_url(&base, reference, &pieces) &&
        tl_buffer_reserve(&url, tl_plain_url_length(&pieces))) {
        url.length = tl_plain_url_length(&pieces);
        tl_write_plain_url(&pieces, url.data);
        for (size_t i = 0; i < url.length; i++)
            CHECK(url.data[i] > ' ' && url.data[i] < 0x7F);
        tl_base_url parts = tl_split_base_url(tl_buffer_bytes(&url));
        CHECK(parts.path_start <= parts.directory_end && parts.query_end <= url.length);
        note(tl_normal_length(tl_buffer_bytes(&url), true));
    }
    note_buffer(j, &url);
}

static void read_urls(job *j, tl_url_syntax syntax) {
    tl_url_reader reader = tl_urls_begin(j->markup, syntax);
    const uint8_t *done = j->markup.data;
    for (tl_url_span span; tl_urls_next(&reader, &span);) {
        CHECK(span.url.length && span.written.data >= done && lies_within(span.written, j->markup));
        done = span.written.data + span.written.length;
        note_bytes(span.url);
        check_shortcuts(j, span.url);
    }
    require(j, tl_urls_end(&reader));
}

/* Cut anywhere and read again from where it had settled, a style sheet has the same URLs. */
static void read_css_in_two_pieces(tl_bytes css, size_t cut) {
    tl_css_literal url, expected;
    uint8_t quote;
    tl_css_scanner first = tl_css_scan((tl_bytes){css.data, cut}), whole = tl_css_scan(css);
    while (tl_css_next_url(&first, &url, &quote)) {
    }
    tl_css_scanner second = tl_css_scan(tl_bytes_between(first.settled, css.data + css.length));
    while (tl_css_next_url(&whole, &expected, &quote))
        CHECK(expected.content.data < first.settled ||
              (tl_css_next_url(&second, &url, &quote) &&
               url.content.data == expected.content.data && url.end == expected.end));
    CHECK(!tl_css_next_url(&second, &url, &quote));
}

static void read_declarations(tl_bytes style) {
    const uint8_t *done = style.data;
    tl_bytes rest = style;
    for (tl_css_declaration each; tl_css_next_declaration(&rest, &each);) {
        CHECK(each.whole.data == done && each.whole.length);
        CHECK(lies_within(each.name, each.whole) && lies_within(each.value, each.whole));
        done += each.whole.length;
        note(each.is_important << 1 | tl_css_is(each.name, "display"));
    }
    CHECK(done == style.data + style.length);
}

void run_target(job *j) {
    for (tl_url_syntax syntax = TL_ONE_URL; syntax <= TL_MARKUP; syntax++)
        read_urls(j, syntax);
    read_css_in_two_pieces(j->markup, j->markup.length * j->settings.choices[0] / UINT8_MAX);
    read_declarations(j->markup);
}
