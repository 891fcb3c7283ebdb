"""`tagloom links --check`."""

import argparse
import os
import sys
from collections.abc import Callable

from tagloom._io.folders import PAGE_SUFFIXES, names_under
from tagloom._io.kinds import require_text
from tagloom.cli._console import (
    FAILURE,
    INPUT_ERRORS,
    SUCCESS,
    UsageError,
    counted,
    describe,
    report,
)
from tagloom.cli._findings import Finding, FindingPrinter, add_output_options
from tagloom.cli._options import add_parsing_options, parsing_options
from tagloom.cli._project import Project, add_project_options
from tagloom.tools.dead_links import CODES, DeadLink, Site

# So much of a file shows whether it is text.
_HEAD = 4096


def add_check_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("dead links")
    group.add_argument(
        "--check",
        action="store_true",
        help="report the dead links of a built site's folder, which is served at --base-url",
    )
    group.add_argument(
        "--clean-urls", action="store_true", help="the site's host serves page.html as page"
    )
    add_output_options(group)
    add_project_options(parser, gitignore=False)  # That usually names the built site.


def refuse_misplaced_options(
    args: argparse.Namespace, add_arguments: Callable[[argparse.ArgumentParser], None]
) -> None:
    """Listing links and checking them share only a few options."""

    def defaults(declare: Callable[[argparse.ArgumentParser], None]) -> dict[str, object]:
        declare(parser := argparse.ArgumentParser())
        return vars(parser.parse_args([]))

    own = defaults(add_check_options)
    shared = {*defaults(add_parsing_options), "paths", "base_url", "quiet", "jobs"}
    for name, default in defaults(add_arguments).items():
        if name not in shared and (name in own) != args.check and getattr(args, name) != default:
            verb = "does not go with" if args.check else "needs"
            raise UsageError(f"--{name.replace('_', '-')} {verb} --check")


def check_sites(args: argparse.Namespace) -> int:
    if not args.paths or not all(map(os.path.isdir, args.paths)):
        raise UsageError("--check takes the folder of a built site")
    project, parsing = Project(args), parsing_options(args)
    with FindingPrinter(args.output_format, sys.stdout, CODES) as printer:
        for folder in args.paths:
            try:
                site = Site(folder, args.base_url, clean_urls=args.clean_urls, **parsing)
            except ValueError as error:
                raise UsageError(str(error)) from None
            _check_site(site, folder, project, printer, args)
    return FAILURE if printer.faults or printer.has_failures else SUCCESS


def _check_site(
    site: Site, folder: str, project: Project, printer: FindingPrinter, args: argparse.Namespace
) -> None:
    def fail(error: BaseException, name: str | None = None) -> None:
        printer.has_failures = True
        report(describe(error, name))

    def check(name: str, find: Callable[[str], list[DeadLink]]) -> None:
        path = os.path.join(folder, name)
        try:
            dead = find(name)
        except INPUT_ERRORS as error:
            fail(error, path)
        else:
            printer.add(path, [Finding(*link) for link in dead])

    def check_page(name: str) -> list[DeadLink]:
        with open(os.path.join(folder, name), "rb") as file:
            require_text(file.read(_HEAD), args.encoding)
        return site.check_page(name)

    names = names_under(folder, fail, project.skips(folder))
    unchecked = {name for name in names if "/." not in f"/{name}"}
    pages = sorted(n for n in unchecked if n.lower().endswith(PAGE_SUFFIXES) and site.is_within(n))
    if not pages:
        fail(FileNotFoundError("there is no page here to check"), folder)
        return
    earlier = printer.faults
    for name in pages:
        check(name, check_page)
    sheets = 0
    while linked := sorted(site.style_sheets & unchecked):
        unchecked.difference_update(linked)
        site.style_sheets.clear()
        sheets += len(linked)
        for name in linked:
            check(name, site.check_style_sheet)
    if not args.quiet:
        print(
            f"{counted(len(pages), 'page')} and {counted(sheets, 'style sheet')} checked: "
            f"{counted(printer.faults - earlier, 'dead link')}; "
            f"{counted(site.outside, 'outside link')} not followed",
            file=sys.stderr,
        )
