import atexit
import os
import shutil
import tempfile

os.environ["WAGGLE_DATA"] = tempfile.mkdtemp(prefix="waggle-tests-")
atexit.register(shutil.rmtree, os.environ["WAGGLE_DATA"], ignore_errors=True)

from config.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
