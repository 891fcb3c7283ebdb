# The builder's way into a TreeDriver. An exception fails the parse, which raises it again.

ctypedef struct DriverLink:
    tl_sink sink
    void *driver


cdef void connect(DriverLink *link, TreeDriver driver) noexcept:
    link.driver = <void *>driver
    link.sink.open = on_open
    link.sink.leaf = on_leaf
    link.sink.cruft = on_cruft
    link.sink.move = on_move
    link.sink.detach = on_detach
    link.sink.add_attributes = on_add_attributes
    link.sink.mirror = on_mirror
    link.sink.retain = on_retain
    link.sink.release = on_release
    if driver.finish_script is not None:
        link.sink.close = on_close
    if driver.set_quirks_mode is not None:
        link.sink.set_quirks = on_set_quirks
    if driver.associate_form is not None:
        link.sink.associate_form = on_associate_form


cdef inline TreeDriver driver_of(tl_sink *sink):
    return <TreeDriver>(<DriverLink *>sink).driver


cdef tl_handle on_open(tl_sink *sink, tl_place place, const tl_element *element) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        return driver.open_element(place, element)
    except BaseException as error:
        driver.fail(error)
        return 0


cdef void on_close(
    tl_sink *sink, tl_handle element, const tl_token *end_tag, uint64_t _offset
) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.close_element(element, end_tag != NULL)
    except BaseException as error:
        driver.fail(error)


cdef void on_leaf(tl_sink *sink, tl_place place, const tl_token *token) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.insert_leaf(place, token)
    except BaseException as error:
        driver.fail(error)


cdef void on_cruft(tl_sink *sink, tl_place place, const tl_token *token) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.insert_cruft(place, token)
    except BaseException as error:
        driver.fail(error)


cdef void on_move(tl_sink *sink, tl_handle element, tl_place place) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.move(element, place)
    except BaseException as error:
        driver.fail(error)


cdef void on_detach(tl_sink *sink, tl_handle element) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.handler.remove(driver.at(element).node)
    except BaseException as error:
        driver.fail(error)


cdef void on_add_attributes(tl_sink *sink, tl_handle element, const tl_token *tag) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        attributes = driver.attributes(tag, c.TL_NAMESPACE_HTML)
        driver.handler.add_attributes(driver.at(element).node, attributes)
    except BaseException as error:
        driver.fail(error)


cdef void on_mirror(tl_sink *sink, tl_handle option, tl_handle selectedcontent) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.mirror(option, selectedcontent)
    except BaseException as error:
        driver.fail(error)


cdef void on_set_quirks(tl_sink *sink, c.tl_quirks quirks) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.set_quirks_mode(QUIRKS_MODES[quirks])
    except BaseException as error:
        driver.fail(error)


cdef void on_associate_form(tl_sink *sink, tl_handle element, tl_handle form) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.associate_form(driver.at(element).node, driver.at(form).node)
    except BaseException as error:
        driver.fail(error)


cdef void on_retain(tl_sink *sink, tl_handle element) noexcept:
    cdef Held held = driver_of(sink).at(element)
    held.references += 1


cdef void on_release(tl_sink *sink, tl_handle element) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.let_go(element)
    except BaseException as error:
        driver.fail(error)
