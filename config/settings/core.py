"""The data folder, the packages and the services that they run on."""

import os
from pathlib import Path

import platformdirs

from config import environment

BASE_DIR = Path(__file__).resolve().parents[2]
DATA_DIR = Path(os.environ.get("WAGGLE_DATA") or platformdirs.user_data_path("waggle")).resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

SECRET_KEY = environment.key("WAGGLE_SECRET_KEY", DATA_DIR / "secret.key")
REGISTRY_SIGNING_KEY = environment.key("WAGGLE_REGISTRY_KEY", DATA_DIR / "registry.key")
# With none given, the file is read at each use, so that it can be rotated under a running server.
VAULT_KEYS = environment.keys("WAGGLE_VAULT_KEY")
VAULT_FILE = DATA_DIR / "vault.key"
MODEL_HOSTS = environment.allowance("WAGGLE_MODEL_HOSTS")
SERVICE_HOSTS = environment.allowance("WAGGLE_SERVICE_HOSTS")
SEARCH_URL = environment.search_url()
BEACON_RELAYS = environment.relays()
_LICENCES = {name.lower(): name for name in ("MIT", "Apache-2.0", "BSD-3-Clause", "CC0-1.0")}
CATALOGUE_LICENCE = _LICENCES[environment.choice("WAGGLE_LICENCE", list(_LICENCES), "mit")]
REUSE = environment.choice("WAGGLE_REUSE", ["on", "off"], "on") == "on"
MOST_LISTED = environment.whole_number("WAGGLE_LISTED", 5000)
EVOLVES_UNASKED = environment.choice("WAGGLE_EVOLUTION", ["ask", "auto"], "ask") == "auto"
MEMORY = environment.choice("WAGGLE_MEMORY", ["on", "off"], "on") == "on"
SEARCH_BY = environment.search()

INSTALLED_APPS = [
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.github",
    "rest_framework",
    "drf_spectacular",
    "apps.accounts",
    "apps.registry",
    "apps.installation",
    "apps.projects",
    "apps.finding",
    "apps.governance",
    "apps.beehub",
    "apps.hives",
    "apps.mail",
    "apps.hives.files",
    "apps.outside",
    "apps.releases",
    "apps.skills",
    "apps.draws",
    "apps.cells",
    "apps.board",
    "apps.memory",
    "apps.review",
    "apps.goals",
    "apps.councils",
    "apps.catalogue",
    "apps.scores",
    "apps.training",
    "apps.repositories",
    "apps.swarm",
    "apps.nectar",
    "apps.autopilot",
    "apps.identity",
    "apps.guards",
    "apps.receipts",
    "apps.teams",
    "apps.moderation",
    "apps.dashboard",
    "apps.evidence",
    "apps.dispatch",
    "apps.lending",
    "apps.personal",
    "apps.directory",
    "apps.beekeeping",
    "apps.operations",
    "apps.api",
]

ROOT_URLCONF = "config.urls"
ASGI_APPLICATION = "config.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DATABASES = {"default": environment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = environment.redis_url()
if REDIS_URL:
    CHANNEL_LAYERS = {"default": {"BACKEND": "config.layer.RedisLayer", "CONFIG": {"url": REDIS_URL}}}
    CELERY_BROKER_URL = REDIS_URL
    if REDIS_URL.startswith("rediss:"):
        # Unlike the other clients of Redis, kombu would accept any certificate.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required"}
    # Limits on signing in are counted here, so that they hold across processes.
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": REDIS_URL,
            "OPTIONS": {"socket_connect_timeout": 2, "socket_timeout": 2},
        }
    }
else:
    CHANNEL_LAYERS = {"default": {"BACKEND": "config.embedded.ThreadSafeLayer", "CONFIG": {"capacity": 1000}}}
    CELERY_BROKER_URL = "memory://localhost/"
    CELERY_BROKER_TRANSPORT = "config.embedded:WakingTransport"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_COOKIE_SAMESITE = "Lax"
LOCALE_PATHS = [BASE_DIR / "locale"]
TIME_ZONE = "UTC"

# Uploads, which have no address of their own. Every web and worker process must see the same folder.
STORAGES = {
    "default": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {
            "location": os.environ.get("WAGGLE_FILES") or DATA_DIR / "files",
            "file_permissions_mode": 0o600,
            "directory_permissions_mode": 0o700,
            "allow_overwrite": True,
        },
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static", ("guest", BASE_DIR / "apps/sandbox/guest")]
SERVESTATIC_USE_FINDERS = True
# Room for an answer well past its own limit, so that it gets a sentence and its text back, and not a bare 400.
DATA_UPLOAD_MAX_MEMORY_SIZE = 16_000_000
