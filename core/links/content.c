#include "links/content.h"

#include "text/writer.h"

void tl_fold_to_one_line(tl_buffer *text) {
    size_t length = 0;
    bool owes_space = false;
    for (size_t i = 0; i < text->length; i++) {
        uint8_t byte = text->data[i];
        if (byte <= ' ' && tl_is_space(byte)) {
            owes_space = length > 0;
            continue;
        }
        if (owes_space)
            text->data[length++] = ' ';
        text->data[length++] = byte;
        owes_space = false;
    }
    text->length = length;
}

static void take_run(tl_text_writer *writer, tl_content_reading reading, tl_bytes run, bool is_alt,
                     tl_buffer *out) {
    if (is_alt != (reading == TL_READ_ALT))
        return;
    if (reading == TL_READ_SHOWN) {
        tl_text_write(writer, run);
    } else if (reading == TL_READ_ALL ||
               (reading == TL_READ_BODY && !tl_text_is_skipping(writer))) {
        tl_buffer_append(out, run);
    } else if (reading == TL_READ_ALT && tl_text_is_shown(writer)) {
        tl_buffer_append_byte(out, ' ');
        tl_buffer_append(out, run);
    }
}

static void replay(tl_bytes content, tl_look look, tl_content_reading reading, tl_buffer *out) {
    tl_buffer unread = {0};
    tl_text_writer writer = {.out = reading == TL_READ_SHOWN ? out : &unread};
    const uint8_t *p = content.data, *end = p + content.length;
    size_t depth = 0;
    tl_text_enter(&writer, look | TL_LOOK_TOP);
    for (bool is_alt = false;;) {
        const uint8_t *mark = tl_find(p, end, 0);
        take_run(&writer, reading, tl_bytes_between(p, mark), is_alt, out);
        if (end - mark < 2 || (mark[1] == TL_MARK_ENTER && end - mark < 4))
            break;
        p = mark + 2;
        is_alt = mark[1] == TL_MARK_ALT;
        if (mark[1] == TL_MARK_ENTER) {
            tl_text_enter(&writer, (tl_look)(p[0] | p[1] << 8));
            p += 2;
            depth++;
        } else if (mark[1] == TL_MARK_LEAVE && depth) {
            tl_text_leave(&writer);
            depth--;
        } else if (mark[1] == TL_MARK_LEAVE) {
            /* A repair has moved a block out of the element, and the start of it is not here. */
            take_run(&writer, reading, TL_LITERAL(" "), false, out);
        }
    }
    tl_text_finish(&writer);
    out->failed |= unread.failed;
    tl_buffer_free(&unread);
}

void tl_read_content(tl_bytes content, tl_look look, tl_content_reading reading, tl_buffer *out) {
    /* The writer changes only the white space of bare text, and that is folded anyway. */
    if (memchr(content.data, 0, content.length) || look & TL_LOOK_DROPS_TEXT)
        replay(content, look, reading, out);
    else if (reading != TL_READ_ALT)
        tl_buffer_append(out, content);
    if (reading == TL_READ_SHOWN || reading == TL_READ_ALT)
        tl_fold_to_one_line(out);
}
