# cython: auto_pickle=False
"""The core's reports as ParseError and Repair objects."""

from tagloom._core cimport c
from tagloom._core.c cimport tl_report
from tagloom._core.source cimport Driver, Page, Token, element_name

from tagloom._error_codes import ERROR_CODES


cdef void on_error(void *client, const tl_report *report) noexcept with gil:
    cdef ReportingDriver driver = <ReportingDriver>client
    try:
        fields = driver._fields_of(report)
        error = driver.classes.ParseError(*fields, ERROR_CODES[report.code])
        if driver.is_strict:
            driver.fail(error)
        else:
            driver.take_error(error)
    except BaseException as exception:
        driver.fail(exception)


cdef void on_repair(void *client, const tl_report *report) noexcept with gil:
    cdef ReportingDriver driver = <ReportingDriver>client
    try:
        fields = driver._fields_of(report)
        kind = driver.classes.REPAIR_KINDS[report.code]
        driver.take_repair(driver.classes.Repair(*fields, kind))
    except BaseException as exception:
        driver.fail(exception)


cdef class ReportingDriver(Driver):
    cdef void listen(self, bint errors, bint repairs, bint strict) noexcept:
        self.is_strict = strict
        self.context.reporter.client = <void *>self
        if errors or strict:
            self.context.reporter.error = on_error
        if repairs:
            self.context.reporter.repair = on_repair

    cdef int take_error(self, error) except -1:
        raise NotImplementedError

    cdef int take_repair(self, repair) except -1:
        raise NotImplementedError

    cdef tuple _fields_of(self, const tl_report *report):
        cdef Token token
        if self.classes is None:
            from tagloom import _reports  # Only now, since dataclasses are slow to import.

            self.classes = _reports
        # One long token can have a million errors.
        if self.description is None or self.described_offset != report.token.offset:
            token = self.make_token(report.token)
            self.description = (token.span, token.kind, token.name)
            self.described_offset = report.token.offset
        element = opened = None
        if report.element != c.TL_NO_NAME:
            element = element_name(
                &self.context.names, report.element, report.space, self.input.codec
            )
        if report.opened_line != 0:
            offset = None if self.page is None else self.page.source_offset(report.opened_offset)
            opened = self.classes.Opening(report.opened_line, report.opened_column, offset)
        return (
            report.at.line,
            report.at.column,
            self.input.source_offset(report.at),
            *self.description,
            element,
            opened,
            report.rule or None,
        )


cdef class Collector(ReportingDriver):
    cdef list reports

    cdef int take_error(self, error) except -1:
        self.reports.append(error)
        return 0

    cdef int take_repair(self, repair) except -1:
        self.reports.append(repair)
        return 0


def collect_reports(Page page not None, grammar, scripting, limits, fragment, wanted):
    """Parses a page again, for its "errors" or its "repairs"; "strict" raises the first error.

    `fragment` is None, or the name and the namespace of the context.
    """
    if page.data is None:
        raise ValueError("this page was never read")
    cdef Collector collector = Collector.__new__(Collector)
    cdef c.tl_fragment context
    collector.reports = []
    collector.page = page
    collector.configure(None, grammar, scripting, page.recover_quotes, limits)
    collector.listen(wanted == "errors", wanted == "repairs", wanted == "strict")
    if fragment is not None:
        context = c.tl_fragment(collector.atom(fragment[0]), fragment[1])
    collector.start(NULL, NULL if fragment is None else &context)
    collector.parse_whole(page, False)
    return collector.reports
