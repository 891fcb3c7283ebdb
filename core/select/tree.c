#include "select/tree.h"

#include "select/sieve.h"
#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

enum {
    /* One walk for more clauses than this would cost more than building the indexes. */
    FEW_CLAUSES = 8,
    /* Reading a tag costs at least as much as walking so many nodes. */
    NODES_PER_TAG = 3,
    /* A search that reads no more tags than this is as quick as an index would make it. */
    FEW_TAGS = 16,
    /* A search or a climb that meets no more nodes than this is not worth remembering. */
    FEW_STEPS = 64,
};

typedef struct searcher {
    tl_matcher matcher;
    tl_knowledge passing; /* for a search whose findings are not kept */
    tl_catalog *catalog;
    size_t most;
    tl_selection *found;
    size_t steps; /* the nodes that it has met */
} searcher;

static inline void begin(searcher *s, const tl_search *search, tl_selection *found) {
    const tl_dom *dom = search->dom;
    /* Only a search that starts at a template sees out of its contents. */
    bool keeps = search->known && !(dom->nodes[search->scope].flags & TL_NODE_TEMPLATE);
    /* Part by part, since a compiler clears anything larger with an instruction that starts slowly.
     */
    tl_matcher_begin(&s->matcher, dom, search->program, search->scope,
                     keeps ? search->known : &s->passing);
    s->matcher.unfinished = search->unfinished;
    s->passing = (tl_knowledge){0};
    s->catalog = search->catalog;
    s->most = search->most;
    s->found = found;
    s->steps = 0;
}

static inline bool finish(searcher *s) {
    bool is_right = tl_matcher_finish(&s->matcher);
    if (s->passing.memos || s->passing.type_counts || s->passing.closest.pages)
        tl_knowledge_clear(&s->passing);
    return is_right;
}

static bool is_done(const searcher *s) {
    return s->found->count >= s->most || s->matcher.failed;
}

static void add(searcher *s, tl_selection *selection, tl_match match) {
    if (TL_RESERVE(selection->matches, selection->capacity, selection->count + 1))
        selection->matches[selection->count++] = match;
    else
        s->matcher.failed = true;
}

static inline bool satisfies(tl_matcher *m, const tl_clause *clause, tl_node_id id) {
    const tl_node *node = &m->nodes[id];
    bool has_other_name = clause->name && node->name != clause->name && node->name < TL_KNOWN_NAMES;
    return node->kind == (clause->outcome == TL_GIVES_TEXT ? TL_NODE_TEXT : TL_NODE_ELEMENT) &&
           !has_other_name && tl_matches(m, clause->entry, id);
}

static inline bool begin_candidates(searcher *s, tl_candidates *candidates, tl_key key,
                                    tl_node_id top) {
    s->matcher.failed |=
        !tl_candidates_begin(candidates, s->matcher.dom, s->catalog, key, top, false);
    return !s->matcher.failed;
}

/* One clause at a time, by its keys */

static void try_candidates(searcher *s, const tl_clause *clause, const tl_candidates *given) {
    tl_matcher *m = &s->matcher;
    tl_candidates candidates = *given; /* A copy can stay in registers. */
    m->sieved = &m->program->tests[m->program->tests[clause->entry].leading];
    const tl_sieve sieve = tl_sieve_of(m->sieved);
    /* What an index gives for a class or an id has it, but for a collision. */
    bool sieves = sieve.shortest_tag && candidates.key != TL_ANY_KEY &&
                  !(candidates.is_indexed && tl_index_for(candidates.key) == TL_BY_CLASS_OR_ID);
    size_t refused = 0, tried = 0;
    for (tl_node_id id; (id = tl_candidates_next(&candidates)); tried++) {
        if (sieves && !tl_sieve_passes(&sieve, m->dom, &m->nodes[id])) {
            refused++;
        } else if (satisfies(m, clause, id)) {
            add(s, s->found, (tl_match){id, clause->outcome});
            if (is_done(s))
                break;
        }
    }
    m->tags_read += refused;
    s->steps += tried + candidates.steps;
    m->sieved = NULL;
}

/* Until its own index is built, a class is best sought among the elements of the right name. */
static inline bool begin_clause(searcher *s, tl_candidates *candidates, const tl_clause *clause,
                                tl_node_id top) {
    if (!begin_candidates(s, candidates, clause->key, top))
        return false;
    return candidates->is_indexed || !clause->name || clause->name == clause->key ||
           begin_candidates(s, candidates, clause->name, top);
}

static void search_within(searcher *s, const tl_clause *clause, tl_candidates *surroundings) {
    tl_candidates candidates;
    for (tl_node_id top; !is_done(s) && (top = tl_candidates_next(surroundings));) {
        bool is_template = s->matcher.nodes[top].flags & TL_NODE_TEMPLATE;
        if (!is_template && begin_clause(s, &candidates, clause, top))
            try_candidates(s, clause, &candidates);
        s->matcher.failed |= !tl_candidates_skip(surroundings, top);
    }
}

static void search_clause(searcher *s, const tl_clause *clause) {
    tl_node_id scope = s->matcher.scope;
    size_t tags_read = s->matcher.tags_read;
    tl_candidates candidates, surroundings;
    if (scope == TL_DOCUMENT && s->most == SIZE_MAX && (clause->key || clause->around))
        s->matcher.failed |= !tl_catalog_list(s->catalog, s->matcher.dom);
    if (!begin_clause(s, &candidates, clause, scope))
        return;
    /* Under an element, the ancestor that the clause asks for may lie further out. */
    tl_key around = scope == TL_DOCUMENT ? clause->around : TL_ANY_KEY;
    bool narrows = around && tl_candidates_bound(&candidates) &&
                   begin_candidates(s, &surroundings, around, scope) &&
                   (tl_candidates_bound(&surroundings) < tl_candidates_bound(&candidates) ||
                    (clause->key == TL_ANY_KEY && tl_kind_of_key(around) == TL_KEY_NAME));
    if (narrows)
        search_within(s, clause, &surroundings);
    else
        try_candidates(s, clause, &candidates);
    if (tl_candidates_are_listed(&candidates))
        tl_catalog_charge(s->catalog, candidates.key, s->matcher.dom->count);
    tags_read = s->matcher.tags_read - tags_read;
    if (tags_read > FEW_TAGS) {
        if (tl_index_for(clause->key) == TL_BY_CLASS_OR_ID)
            tl_catalog_charge(s->catalog, clause->key, tags_read * NODES_PER_TAG);
        else if (tl_index_for(around) == TL_BY_CLASS_OR_ID)
            tl_catalog_charge(s->catalog, around, tags_read * NODES_PER_TAG);
    }
}

static uint64_t rank_of(const searcher *s, const tl_selection *selection, size_t index) {
    if (index == selection->count)
        return UINT64_MAX;
    tl_match match = selection->matches[index];
    return (uint64_t)tl_catalog_order(s->catalog, match.node) << 32 | match.outcome;
}

static void merge(searcher *s, tl_selection *all, const tl_selection *more) {
    tl_selection merged = {0};
    for (size_t i = 0, j = 0; (i < all->count || j < more->count) && merged.count < s->most;) {
        uint64_t left = rank_of(s, all, i), right = rank_of(s, more, j);
        add(s, &merged, left <= right ? all->matches[i] : more->matches[j]);
        i += left <= right;
        j += right <= left;
    }
    tl_free(all->matches);
    *all = merged;
}

static void search_each_clause(searcher *s) {
    const tl_program *program = s->matcher.program;
    tl_selection *all = s->found, more = {0};
    s->found = &more;
    s->matcher.failed |= !tl_catalog_number(s->catalog, s->matcher.dom);
    for (size_t i = 0; i < program->clause_count && !s->matcher.failed; i++) {
        more.count = 0;
        search_clause(s, &program->clauses[i]);
        if (more.count)
            merge(s, all, &more);
    }
    s->found = all;
    tl_free(more.matches);
}

/* The key by which an index would spare a clause its walk. */
static tl_key leading_key(const searcher *s, const tl_clause *clause) {
    return clause->key || s->matcher.scope != TL_DOCUMENT ? clause->key : clause->around;
}

static void charge_clauses(searcher *s, size_t nodes) {
    const tl_program *program = s->matcher.program;
    for (size_t i = 0; i < program->clause_count; i++)
        tl_catalog_charge(s->catalog, leading_key(s, &program->clauses[i]), nodes);
}

/* Whether to search for each clause apart. */
static bool is_indexed(searcher *s) {
    const tl_program *program = s->matcher.program;
    if (program->clause_count > FEW_CLAUSES && s->matcher.scope == TL_DOCUMENT)
        charge_clauses(s, s->matcher.dom->count);
    size_t indexed = 0;
    tl_candidates candidates;
    for (size_t i = 0; i < program->clause_count; i++)
        indexed += begin_candidates(s, &candidates, leading_key(s, &program->clauses[i]),
                                    s->matcher.scope) &&
                   candidates.is_indexed;
    return indexed > program->clause_count / 2;
}

/* All clauses at once, by walking */

/* The clauses come in the order of their outcomes. */
static void try_clauses(searcher *s, tl_node_id id, unsigned region) {
    const tl_program *program = s->matcher.program;
    uint32_t given = UINT32_MAX;
    for (size_t i = 0; i < program->clause_count && !is_done(s); i++) {
        const tl_clause *clause = &program->clauses[i];
        if (clause->regions & region && clause->outcome != given &&
            satisfies(&s->matcher, clause, id)) {
            given = clause->outcome;
            add(s, s->found, (tl_match){id, given});
        }
    }
}

/* Returns how many nodes it has met. */
static size_t walk_under(searcher *s, tl_node_id top, unsigned region) {
    const tl_node *nodes = s->matcher.nodes;
    /* The document's :scope is its root, one level down. */
    uint64_t deepest = (uint64_t)s->matcher.program->depth + (top == TL_DOCUMENT), depth = 0;
    size_t steps = 0;
    for (tl_node_id id = top; !is_done(s); steps++) {
        bool is_closed = nodes[id].flags & TL_NODE_TEMPLATE && id != s->matcher.scope;
        if (nodes[id].first_child && depth < deepest && !is_closed) {
            id = nodes[id].first_child;
            depth++;
        } else {
            for (; depth && !nodes[id].next; depth--)
                id = nodes[id].parent;
            if (!depth)
                break;
            id = nodes[id].next;
        }
        try_clauses(s, id, region);
    }
    return steps;
}

static void walk_regions(searcher *s) {
    const tl_program *program = s->matcher.program;
    const tl_node *nodes = s->matcher.nodes;
    tl_node_id id = s->matcher.scope;
    if (program->regions & TL_AT_SCOPE)
        try_clauses(s, id, TL_AT_SCOPE);
    if (program->regions & TL_UNDER_SCOPE)
        s->steps += walk_under(s, id, TL_UNDER_SCOPE);
    for (uint32_t left = program->siblings; left && !is_done(s) && (id = nodes[id].next);) {
        s->steps++;
        if (nodes[id].kind != TL_NODE_ELEMENT)
            continue;
        left--;
        try_clauses(s, id, TL_BESIDE_SCOPE);
        s->steps += walk_under(s, id, TL_BESIDE_SCOPE);
    }
}

static void search_afresh(searcher *s) {
    const tl_program *program = s->matcher.program;
    if (program->regions != TL_UNDER_SCOPE || program->depth != TL_UNBOUNDED) {
        walk_regions(s);
    } else if (program->clause_count == 1) {
        search_clause(s, program->clauses);
    } else if (is_indexed(s)) {
        search_each_clause(s);
    } else {
        size_t steps = walk_under(s, s->matcher.scope, TL_UNDER_SCOPE);
        if (steps > (size_t)FEW_TAGS * NODES_PER_TAG)
            charge_clauses(s, steps);
        s->steps += steps;
    }
}

/* From elements that lie in one another, or look at all that follows them
 *
 * Their searches meet the same nodes again and again. Once that has cost more than one search of
 * all those nodes, each takes its share of that one's matches. */

static bool can_share(const tl_search *search) {
    const tl_program *program = search->program;
    return search->dom->nodes[search->scope].parent != TL_NO_PARENT &&
           !(program->varies_under_scope && program->varies_beside_scope);
}

/* The node under which all matches are sought. */
static tl_node_id shared_top(const tl_search *search) {
    bool is_beside = search->program->varies_under_scope;
    return is_beside ? search->dom->nodes[search->scope].parent : TL_DOCUMENT;
}

static bool find_all(const tl_search *search) {
    const tl_node *nodes = search->dom->nodes;
    tl_knowledge *known = search->known;
    tl_search whole = *search;
    whole.scope = known->top = shared_top(search);
    whole.most = SIZE_MAX;
    whole.known = NULL;
    if (search->program->varies_under_scope)
        for (whole.scope = nodes[known->top].first_child;
             nodes[whole.scope].kind != TL_NODE_ELEMENT;)
            whole.scope = nodes[whole.scope].next;
    known->steps = 0;
    known->has_all =
        tl_catalog_number(search->catalog, search->dom) && tl_select(&whole, &known->all);
    return known->has_all;
}

static bool takes_share(const tl_search *search) {
    const tl_knowledge *known = search->known;
    return known && known->has_all && can_share(search) && known->top == shared_top(search) &&
           !(search->dom->nodes[search->scope].flags & TL_NODE_TEMPLATE) &&
           !search->catalog->places[search->scope].is_apart;
}

static void count_steps(searcher *s, const tl_search *search) {
    tl_knowledge *known = search->known;
    search->catalog->has_long_searches = true;
    if (!known)
        return;
    known->steps += s->steps;
    bool is_known = known->has_all && known->top == shared_top(search);
    if (!is_known && known->steps / 2 > search->dom->count)
        s->matcher.failed |= !find_all(search);
}

static void take_share(searcher *s, const tl_selection *all) {
    tl_order scope = s->catalog->places[s->matcher.scope];
    bool is_beside = s->matcher.program->varies_under_scope;
    uint32_t first = is_beside ? scope.end : scope.order + 1;
    uint32_t limit = is_beside ? UINT32_MAX : scope.end;
    try_clauses(s, s->matcher.scope, TL_AT_SCOPE);
    size_t next = 0;
    for (size_t end = all->count; next < end;) {
        size_t middle = next + (end - next) / 2;
        if (tl_catalog_order(s->catalog, all->matches[middle].node) < first)
            next = middle + 1;
        else
            end = middle;
    }
    for (; next < all->count && !is_done(s); next++) {
        if (tl_catalog_order(s->catalog, all->matches[next].node) >= limit)
            break;
        add(s, s->found, all->matches[next]);
    }
}

bool tl_select(const tl_search *search, tl_selection *selection) {
    searcher s;
    begin(&s, search, selection);
    selection->count = 0;
    if (takes_share(search))
        take_share(&s, &search->known->all);
    else
        search_afresh(&s);
    if (s.steps > FEW_STEPS && can_share(search))
        count_steps(&s, search);
    selection->is_provisional = s.matcher.is_provisional;
    return finish(&s);
}

/* At and above an element */

static bool satisfies_any(tl_matcher *m, tl_node_id id) {
    for (size_t i = 0; i < m->program->clause_count; i++)
        if (satisfies(m, &m->program->clauses[i], id))
            return true;
    return false;
}

static tl_node_id parent_element(const tl_node *nodes, tl_node_id id) {
    id = nodes[id].parent;
    return id == TL_NO_PARENT || nodes[id].flags & TL_NODE_TEMPLATE ? 0 : id;
}

/* A long climb leaves its answer, plus one, at each element on its way. */
static tl_node_id climb(searcher *s) {
    tl_matcher *m = &s->matcher;
    tl_memo *closest = &m->known->closest;
    tl_node_id id = m->scope;
    uint32_t answer = 0;
    for (; id && !(answer = tl_memo_read(closest, id)) && !satisfies_any(m, id); s->steps++)
        id = parent_element(m->nodes, id);
    tl_node_id found = answer ? answer - 1 : id;
    if (s->steps > FEW_STEPS && !m->program->uses_scope) {
        s->catalog->has_long_searches = true;
        for (tl_node_id met = m->scope; met != id; met = parent_element(m->nodes, met))
            m->failed |= !tl_memo_add(closest, met, found + 1);
    }
    return found;
}

bool tl_select_closest(const tl_search *search, bool climbs, tl_node_id *found) {
    searcher s;
    begin(&s, search, NULL);
    *found = climbs ? climb(&s) : satisfies_any(&s.matcher, search->scope) ? search->scope : 0;
    return finish(&s);
}

tl_bytes tl_matched_attribute(const tl_dom *dom, const tl_program *program, tl_match match,
                              tl_buffer *scratch) {
    tl_attribute attribute;
    if (!tl_find_attribute(dom->context, tl_dom_tag(dom, match.node),
                           program->tests[match.outcome].name, scratch, &attribute))
        return TL_LITERAL("");
    return tl_decoded(&dom->context->encoding, attribute.value, TL_DECODE_ATTRIBUTE, scratch);
}
