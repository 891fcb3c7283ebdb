#include "text/writer.h"

enum {
    HIDING = TL_LOOK_HIDDEN | TL_LOOK_FALLBACK | TL_LOOK_FIRST_CHILD_ONLY | TL_LOOK_INVISIBLE |
             TL_LOOK_DROPS_TEXT,
    OWN_HIDING = TL_LOOK_UNRENDERED | TL_LOOK_HIDDEN | TL_LOOK_FALLBACK | TL_LOOK_INVISIBLE,
};

static void drop_space(tl_text_writer *self) {
    self->owes_space = self->is_within_line = false;
}

static void end_line(tl_text_writer *self) {
    if (self->out->length)
        tl_buffer_append_byte(self->out, '\n');
    self->owes_line = self->owes_row = self->line_has_text = false;
    drop_space(self);
}

/* A line that has only tabs so far goes on into a block, but ends with its row. */
static void pay_line(tl_text_writer *self) {
    const tl_buffer *out = self->out;
    bool has_tabs = out->length && out->data[out->length - 1] == '\t';
    if (self->line_has_text || (self->owes_row && has_tabs))
        end_line(self);
    self->owes_line = self->owes_row = false;
}

static void write_run(tl_text_writer *self, const uint8_t *start, const uint8_t *end) {
    if (self->owes_line)
        pay_line(self);
    if (self->owes_space && self->line_has_text)
        tl_buffer_append_byte(self->out, ' ');
    tl_buffer_append(self->out, tl_bytes_between(start, end));
    self->owes_space = false;
    self->is_within_line = self->line_has_text = end[-1] != '\n';
}

static void break_line(tl_text_writer *self) {
    if (self->owes_line)
        pay_line(self);
    end_line(self);
}

/* The end of the words from `p` on that have single spaces between them, and so need no change. */
static const uint8_t *end_of_words(const uint8_t *p, const uint8_t *end) {
    while (p < end && (*p > ' ' || !tl_is_space(*p) || (*p == ' ' && end - p > 1 && p[1] > ' ')))
        p++;
    return p;
}

void tl_text_write(tl_text_writer *self, tl_bytes utf8) {
    if (!utf8.length || tl_text_is_skipping(self))
        return;
    const uint8_t *p = utf8.data, *end = p + utf8.length;
    unsigned white_space = self->level.look & TL_LOOK_WHITE_SPACE;
    if (!tl_text_is_shown(self)) {
        /* Invisible text still takes room, so the space after it counts. */
        if (self->level.look & TL_LOOK_INVISIBLE && tl_skip_space(p, end) < end)
            self->is_within_line = true;
    } else if (white_space == TL_LOOK_KEEPS_SPACE) {
        write_run(self, p, end);
    } else {
        while (p < end) {
            if (!tl_is_space(*p)) {
                const uint8_t *start = p;
                p = end_of_words(p, end);
                write_run(self, start, p);
            } else if (*p++ == '\n' && white_space == TL_LOOK_KEEPS_LINES) {
                break_line(self);
            } else {
                self->owes_space |= self->is_within_line;
            }
        }
    }
}

static tl_look inherited(tl_look look, tl_look parent) {
    if (!(look & TL_LOOK_VISIBLE))
        look |= parent & TL_LOOK_INVISIBLE;
    if (!(look & TL_LOOK_SHOWS_TEXT))
        look |= parent & TL_LOOK_DROPS_TEXT;
    if (!(look & TL_LOOK_WHITE_SPACE))
        look |= parent & TL_LOOK_WHITE_SPACE;
    if (parent & TL_LOOK_CHILDREN_ARE_BLOCKS) {
        if ((look & TL_LOOK_BOX) == TL_LOOK_NO_BOX)
            look |= TL_LOOK_CHILDREN_ARE_BLOCKS;
        else if ((look & TL_LOOK_BOX) != TL_LOOK_LINE_BREAK)
            look = (look & ~TL_LOOK_BOX) | TL_LOOK_BLOCK;
    }
    return look;
}

static void pass_block_edge(tl_text_writer *self) {
    drop_space(self);
    if (self->level.look & TL_LOOK_INVISIBLE)
        return;
    self->owes_line = true;
    self->owes_row |= (self->level.look & TL_LOOK_BOX) == TL_LOOK_ROW;
}

static void begin_cell(tl_text_writer *self) {
    if (self->level.has_cell) {
        if (self->owes_line)
            pay_line(self);
        tl_buffer_append_byte(self->out, '\t');
    }
    self->level.has_cell = true;
    drop_space(self);
}

void tl_text_enter(tl_text_writer *self, tl_look look) {
    if (look & TL_LOOK_TOP)
        look &= ~OWN_HIDING;
    if (self->keeps_hidden)
        look &= ~HIDING;
    bool is_passed_over = self->level.has_child && self->level.look & TL_LOOK_FIRST_CHILD_ONLY;
    self->level.has_child = true;
    if (tl_text_is_skipping(self) || is_passed_over || look & TL_LOOK_HIDDEN ||
        look == TL_LOOK_UNRENDERED) {
        self->skipped_depth++;
        return;
    }
    if (!TL_RESERVE(self->outer, self->capacity, self->depth + 1)) {
        self->out->failed = true;
        self->skipped_depth++;
        return;
    }
    look = inherited(look, self->level.look);
    unsigned box = look & TL_LOOK_BOX;
    if (box == TL_LOOK_CELL)
        begin_cell(self);
    self->outer[self->depth++] = self->level;
    self->level = (tl_text_level){
        .look = look, .owed_space_before = self->owes_space, .length_before = self->out->length};
    if (box == TL_LOOK_BLOCK || box == TL_LOOK_ROW)
        pass_block_edge(self);
    else if (box == TL_LOOK_INLINE_BLOCK)
        self->is_within_line = false;
    else if (box == TL_LOOK_LINE_BREAK && tl_text_is_shown(self))
        break_line(self);
}

void tl_text_leave(tl_text_writer *self) {
    if (self->skipped_depth) {
        self->skipped_depth--;
        return;
    }
    if (!self->depth)
        return;
    unsigned box = self->level.look & TL_LOOK_BOX;
    if (box == TL_LOOK_BLOCK || box == TL_LOOK_ROW) {
        pass_block_edge(self);
    } else if (box == TL_LOOK_CELL) {
        drop_space(self);
    } else if (box == TL_LOOK_INLINE_BLOCK) {
        bool is_empty = self->out->length == self->level.length_before;
        self->owes_space = is_empty && self->level.owed_space_before;
        self->is_within_line = true;
    }
    self->level = self->outer[--self->depth];
}

void tl_text_finish(tl_text_writer *self) {
    tl_buffer *out = self->out;
    while (out->length && out->data[out->length - 1] == '\n')
        out->length--;
    tl_free(self->outer);
    *self = (tl_text_writer){.out = out, .keeps_hidden = self->keeps_hidden};
}
