"""Prints which hosts link to which, and how often: python link_graph.py crawl.warc.gz"""

import json
import sys
import tempfile
from collections import Counter
from urllib.parse import urlsplit

import tagloom
from tagloom.batch import map_pages

extractor = tagloom.LinkExtractor(tags=["a.href"], unique=True, link_data=False)


def edges(page):
    source = urlsplit(page.url).hostname
    for link in extractor.extract(page.source, page.url, content_type=page.content_type):
        if (target := urlsplit(link.url).hostname) != source:
            yield {"source": source, "target": target}


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryFile() as rows:
        summary = map_pages(edges, sys.argv[1:], rows, format="jsonl", statuses="2xx")
        rows.seek(0)
        graph = Counter((row["source"], row["target"]) for row in map(json.loads, rows))
    for (source, target), count in graph.most_common():
        print(source, target, count, sep="\t")
    # A damaged record costs only its own links.
    sys.exit("\n".join(map(str, summary.problems)) or None)
