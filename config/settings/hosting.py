"""What a request meets on its way in, and what is logged. An https WAGGLE_URL turns on all that the internet needs."""

import os

from django.http.request import split_domain_port

from config import environment

DEBUG = False

PUBLIC_URL = environment.public_url()
_scheme, _, _authority = PUBLIC_URL.partition("://")
_is_https = _scheme == "https"

_hosts = [split_domain_port(_authority)[0], *os.environ.get("WAGGLE_HOSTS", "").replace(",", " ").split()]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, _hosts)]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
TRUSTED_PROXIES = environment.proxies()
STUN_URLS = environment.ice_urls("WAGGLE_STUN_URLS", "stun")
TURN_URLS, TURN_SECRET, TURN_ONLY = environment.turn()

# A browser takes a cookie with this prefix only from this very host, so a neighbouring subdomain cannot plant one.
COOKIE_PREFIX = "__Host-" if _is_https else ""
SESSION_COOKIE_NAME = f"{COOKIE_PREFIX}waggle_session"
CSRF_COOKIE_NAME = f"{COOKIE_PREFIX}csrftoken"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = _is_https

SECURE_SSL_REDIRECT = _is_https
SECURE_SSL_HOST = _authority if _is_https else None
# Supervisors and Prometheus ask each process directly, behind the proxy.
PROBE_PATHS = ["/healthz", "/metrics"]
SECURE_REDIRECT_EXEMPT = [f"^{path[1:]}$" for path in PROBE_PATHS]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _is_https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = True
# "preload" consents to having a whole domain built into browsers. Only its holder can give that, at the proxy.
SILENCED_SYSTEM_CHECKS = ["security.W021"]

BUDGET_REQUESTS = environment.whole_number("WAGGLE_BUDGET_REQUESTS", 2400)
BUDGET_OPEN = environment.whole_number("WAGGLE_BUDGET_OPEN", 400)
# Above the largest file that an owner may import, which gets a sentence of its own.
BUDGET_MEGABYTES = environment.whole_number("WAGGLE_BUDGET_MEGABYTES", 64)
METRICS_TOKEN = environment.token("WAGGLE_METRICS_TOKEN")

if not environment.redis_url():
    # Failed sign-ins are counted here. With the usual 300 entries, a few hundred other tries would erase a count.
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
            "OPTIONS": {"MAX_ENTRIES": 100_000, "CULL_FREQUENCY": 100},
        }
    }

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "config.middleware.BrowserPolicies",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

_format = environment.choice("WAGGLE_LOG_FORMAT", ["plain", "json"], "json" if _is_https else "plain")
_level = environment.choice("WAGGLE_LOG_LEVEL", ["info", "warning", "error"], "info" if _is_https else "warning")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"discreet": {"()": "config.logs.Discreet"}},
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": ["levelname", "name", "message"],
            "rename_fields": {"levelname": "level", "name": "logger", "exc_info": "traceback"},
            "timestamp": "time",
        },
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": _format, "filters": ["discreet"]}},
    # Below warnings, libraries repeat addresses that may hold secrets.
    "root": {"handlers": ["console"], "level": "ERROR" if _level == "error" else "WARNING"},
    "loggers": {
        "apps": {"level": _level.upper()},
        "django": {"level": "ERROR", "handlers": []},
        # Scanners cause these all day, and each has its line as a request that got 400.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "psycopg.pool": {"level": "ERROR"},
    },
}
