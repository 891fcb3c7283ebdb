#include "text/look.h"

#include "css/declarations.h"
#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

/* The properties that bear on text. Each stands for the bits of a look that it gives. */
typedef enum property {
    DISPLAY,
    VISIBILITY,
    WHITE_SPACE,
    CONTENT_VISIBILITY,
    FLOAT,
    POSITION,
    PROPERTY_COUNT,
} property;

typedef struct keyword {
    const char *text;
    tl_look look;
} keyword;

/* Each list ends with a null text. */
static const keyword displays[] = {
    {"none", TL_LOOK_HIDDEN},
    {"block", TL_LOOK_BLOCK},
    {"inline", TL_LOOK_INLINE},
    {"inline-block", TL_LOOK_INLINE_BLOCK},
    {"flex", TL_LOOK_BLOCK | TL_LOOK_CHILDREN_ARE_BLOCKS},
    {"grid", TL_LOOK_BLOCK | TL_LOOK_CHILDREN_ARE_BLOCKS},
    {"-webkit-box", TL_LOOK_BLOCK},
    {"-webkit-flex", TL_LOOK_BLOCK | TL_LOOK_CHILDREN_ARE_BLOCKS},
    {"inline-flex", TL_LOOK_INLINE_BLOCK | TL_LOOK_CHILDREN_ARE_BLOCKS},
    {"inline-grid", TL_LOOK_INLINE_BLOCK | TL_LOOK_CHILDREN_ARE_BLOCKS},
    {"inline-table", TL_LOOK_INLINE_BLOCK},
    {"flow-root", TL_LOOK_BLOCK},
    {"list-item", TL_LOOK_BLOCK},
    {"table", TL_LOOK_BLOCK},
    {"table-caption", TL_LOOK_BLOCK},
    {"table-row-group", TL_LOOK_BLOCK},
    {"table-header-group", TL_LOOK_BLOCK},
    {"table-footer-group", TL_LOOK_BLOCK},
    {"table-row", TL_LOOK_ROW},
    {"table-cell", TL_LOOK_CELL},
    {"contents", TL_LOOK_NO_BOX},
    {"initial", TL_LOOK_INLINE},
    {"unset", TL_LOOK_INLINE},
    {0},
};
static const keyword visibilities[] = {
    {"hidden", TL_LOOK_INVISIBLE},
    {"collapse", TL_LOOK_INVISIBLE},
    {"visible", TL_LOOK_VISIBLE},
    {"initial", TL_LOOK_VISIBLE},
    {"inherit", 0},
    {"unset", 0},
    {0},
};
static const keyword white_spaces[] = {
    {"normal", TL_LOOK_COLLAPSES_SPACE},
    {"nowrap", TL_LOOK_COLLAPSES_SPACE},
    {"initial", TL_LOOK_COLLAPSES_SPACE},
    {"pre-line", TL_LOOK_KEEPS_LINES},
    {"pre", TL_LOOK_KEEPS_SPACE},
    {"pre-wrap", TL_LOOK_KEEPS_SPACE},
    {"break-spaces", TL_LOOK_KEEPS_SPACE},
    {"inherit", 0},
    {"unset", 0},
    {0},
};
static const keyword content_visibilities[] = {
    {"hidden", TL_LOOK_FALLBACK}, {"visible", 0}, {"auto", 0}, {0}};
static const keyword floats[] = {
    {"left", TL_LOOK_BLOCK}, {"right", TL_LOOK_BLOCK}, {"none", 0}, {0}};
static const keyword positions[] = {
    {"absolute", TL_LOOK_BLOCK},
    {"fixed", TL_LOOK_BLOCK},
    {"relative", 0},
    {"static", 0},
    {"sticky", 0},
    {0},
};

static const struct {
    const char *name;
    const keyword *keywords;
} properties[PROPERTY_COUNT] = {
    [DISPLAY] = {"display", displays},
    [VISIBILITY] = {"visibility", visibilities},
    [WHITE_SPACE] = {"white-space", white_spaces},
    [CONTENT_VISIBILITY] = {"content-visibility", content_visibilities},
    [FLOAT] = {"float", floats},
    [POSITION] = {"position", positions},
};

/* The cascade, from its weakest origin to its strongest. */
typedef enum weight { DEFAULT, ATTRIBUTE, STYLE, IMPORTANT } weight;

typedef struct style {
    tl_look values[PROPERTY_COUNT];
    uint8_t weights[PROPERTY_COUNT];
} style;

/* As in a browser, a value that means nothing leaves the earlier one. */
static void declare(style *self, property which, tl_bytes value, weight how_much) {
    if (how_much < self->weights[which])
        return;
    for (const keyword *each = properties[which].keywords; each->text; each++) {
        if (tl_css_is(value, each->text)) {
            self->values[which] = each->look;
            self->weights[which] = (uint8_t)how_much;
            return;
        }
    }
}

static void read_style(style *self, tl_bytes declarations) {
    tl_css_declaration declaration;
    while (tl_css_next_declaration(&declarations, &declaration))
        for (property which = 0; which < PROPERTY_COUNT; which++)
            if (tl_css_is(declaration.name, properties[which].name))
                declare(self, which, declaration.value,
                        declaration.is_important ? IMPORTANT : STYLE);
}

/* The values of the attributes that bear on text, undecoded. An absent one has no data. */
typedef struct attributes {
    tl_bytes style, hidden, popover, open, align, data, type, display, visibility;
} attributes;

static tl_bytes *place_for(attributes *found, tl_bytes name) {
#define IF_NAMED(field)                                   \
    if (tl_equal_ignoring_case(name, TL_LITERAL(#field))) \
    return &found->field
    IF_NAMED(style);
    IF_NAMED(hidden);
    IF_NAMED(popover);
    IF_NAMED(open);
    IF_NAMED(align);
    IF_NAMED(data);
    IF_NAMED(type);
    IF_NAMED(display);
    IF_NAMED(visibility);
#undef IF_NAMED
    return NULL;
}

static void read_attributes(const tl_context *context, tl_bytes tag, attributes *found) {
    tl_attribute_reader reader;
    tl_attribute attribute;
    tl_attributes_begin(&reader, context, tag);
    while (tl_attributes_next(&reader, &attribute)) {
        tl_bytes *place = place_for(found, attribute.name);
        if (place && !place->data)
            *place = attribute.value;
    }
}

static tl_bytes decoded(const tl_context *context, tl_bytes value, tl_buffer *scratch) {
    return tl_decoded(&context->encoding, value, TL_DECODE_ATTRIBUTE, scratch);
}

static unsigned text_roles(tl_name name) {
    return name < TL_KNOWN_NAMES ? tl_known_text_roles[name] : 0;
}

static tl_look html_box(tl_name name) {
    uint32_t categories = tl_categories(name);
    if (categories & TL_IS_BLOCK)
        return name == TL_TR ? TL_LOOK_ROW : TL_LOOK_BLOCK;
    if (categories & TL_IS_TABLE_CELL)
        return TL_LOOK_CELL;
    return text_roles(name) & TL_HAS_INLINE_BLOCK ? TL_LOOK_INLINE_BLOCK : TL_LOOK_INLINE;
}

/* These set an element's default style, and return what no style changes. */

static tl_look html_defaults(tl_name name, const attributes *found, style *self) {
    unsigned roles = text_roles(name);
    bool is_closed = name == TL_DIALOG ? !found->open.data : found->popover.data != NULL;
    bool is_hidden = found->hidden.data || is_closed;
    self->values[DISPLAY] = html_box(name) | (is_hidden ? TL_LOOK_HIDDEN : 0);
    self->values[WHITE_SPACE] = tl_categories(name) & TL_IS_PREFORMATTED ? TL_LOOK_KEEPS_SPACE : 0;
    if (roles & TL_HAS_FLOATING_ALIGN && found->align.length)
        declare(self, FLOAT, found->align, ATTRIBUTE);
    /* An object that names nothing to load always shows what it holds. */
    if (name == TL_OBJECT && !found->data.length && !found->type.length) {
        self->values[DISPLAY] &= ~TL_LOOK_BOX;
        return 0;
    }
    if (roles & TL_HAS_FALLBACK)
        return TL_LOOK_FALLBACK;
    if (name == TL_SELECT)
        return TL_LOOK_DROPS_TEXT;
    return name == TL_OPTION ? TL_LOOK_SHOWS_TEXT : 0;
}

static tl_look svg_defaults(tl_name name, style *self) {
    unsigned roles = text_roles(name);
    if (roles & TL_HAS_SVG_TEXT) {
        self->values[DISPLAY] = TL_LOOK_BLOCK;
        return TL_LOOK_SHOWS_TEXT;
    }
    if (name == TL_SVG) {
        self->values[DISPLAY] = TL_LOOK_INLINE_BLOCK;
        return TL_LOOK_DROPS_TEXT;
    }
    if (name == TL_SWITCH)
        return TL_LOOK_FIRST_CHILD_ONLY;
    return roles & TL_HAS_SVG_UNDRAWN ? TL_LOOK_HIDDEN : 0;
}

static tl_look mathml_defaults(tl_name name, style *self) {
    unsigned roles = text_roles(name);
    self->values[VISIBILITY] = name == TL_MPHANTOM ? TL_LOOK_INVISIBLE : 0;
    return (roles & TL_HAS_MATHML_ANNOTATION ? TL_LOOK_HIDDEN : 0) |
           (roles & TL_HAS_MATHML_CHOICE ? TL_LOOK_FIRST_CHILD_ONLY : 0);
}

static bool is_unrendered(const tl_context *context, tl_name name) {
    /* Dialects that keep letter case, such as Vue's, use a template as a plain wrapper. */
    if (name == TL_TEMPLATE)
        return !context->syntax.keep_case;
    return name == TL_NOSCRIPT ? context->scripting : tl_categories(name) & TL_IS_UNRENDERED;
}

tl_look tl_look_of(const tl_context *context, tl_name name, tl_namespace space, tl_bytes tag,
                   tl_buffer *scratch) {
    /* An iframe has a box all the same. */
    tl_look look = is_unrendered(context, name) ? TL_LOOK_UNRENDERED : 0;
    if (look && name != TL_IFRAME)
        return look;
    attributes found = {0};
    if (tag.length >= sizeof "<a hidden")
        read_attributes(context, tag, &found);

    style self = {0};
    look |= space == TL_NAMESPACE_HTML  ? html_defaults(name, &found, &self)
            : space == TL_NAMESPACE_SVG ? svg_defaults(name, &self)
                                        : mathml_defaults(name, &self);
    tl_look usual_box = self.values[DISPLAY] & TL_LOOK_BOX;
    if (space != TL_NAMESPACE_HTML && found.display.length)
        declare(&self, DISPLAY, decoded(context, found.display, scratch), ATTRIBUTE);
    if (space == TL_NAMESPACE_SVG && found.visibility.length)
        declare(&self, VISIBILITY, decoded(context, found.visibility, scratch), ATTRIBUTE);
    if (found.style.length)
        read_style(&self, decoded(context, found.style, scratch));

    /* What is hidden keeps its box, for those who ask for hidden text. */
    tl_look display = self.values[DISPLAY];
    tl_look box = display & TL_LOOK_HIDDEN ? usual_box : display & TL_LOOK_BOX;
    if (box == TL_LOOK_INLINE && usual_box == TL_LOOK_INLINE_BLOCK)
        box = usual_box;
    if (box != TL_LOOK_NO_BOX && (self.values[FLOAT] || self.values[POSITION]))
        box = TL_LOOK_BLOCK;
    if (name == TL_BR)
        box = TL_LOOK_LINE_BREAK;
    return look | box | (display & ~TL_LOOK_BOX) | self.values[VISIBILITY] |
           self.values[WHITE_SPACE] | self.values[CONTENT_VISIBILITY];
}
