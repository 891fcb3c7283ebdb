"""Prints which hosts link to which, and how often: python link_graph.py crawl.warc.gz"""

import sys
from collections import Counter
from urllib.parse import urlsplit

import tagloom
from tagloom.batch import read_pages

if len(sys.argv) < 2:
    sys.exit(__doc__)

extractor = tagloom.LinkExtractor(tags=["a.href"], unique=True, link_data=False)
edges: Counter[tuple[str | None, str | None]] = Counter()
for page in read_pages(sys.argv[1:]):
    source = urlsplit(page.url).hostname
    for link in extractor.extract(page.source, page.url, content_type=page.content_type):
        edges[source, urlsplit(link.url).hostname] += 1

for (source, target), count in edges.most_common():
    if source != target:
        print(source, target, count, sep="\t")
