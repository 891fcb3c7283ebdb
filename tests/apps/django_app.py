import time

import pages
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path
from django.views.decorators.gzip import gzip_page

from tagloom.adapters import WSGIMiddleware

settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    MIDDLEWARE=[
        "django.middleware.http.ConditionalGetMiddleware",
        "django.middleware.common.CommonMiddleware",
    ],
    ROOT_URLCONF=__name__,
    SECRET_KEY="only for tests",
)


def log():
    yield pages.LOG_START
    while not pages.may_go_on():
        time.sleep(0.05)
    yield pages.LOG_END


def home(request):
    return HttpResponse(pages.HOME, headers=pages.POLICY)


urlpatterns = [
    path("", gzip_page(home)),
    path("htmx.js", lambda request: HttpResponse(pages.HTMX, content_type="text/javascript")),
    path("rows", lambda request: HttpResponse(pages.ROWS)),
    path("log", lambda request: StreamingHttpResponse(log())),
]
application = WSGIMiddleware(get_wsgi_application(), pages.filters())
