"""What the owner of a running server reads."""

import re
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener


def activity_of_every_app(server):
    owner = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def read(url):
        with owner.open(url) as response:
            return response.read().decode()

    read(server.sign_in_link)
    projects = f"{server.url}/beekeeping/projects/project/"
    return [read(f"{projects}{each}/activity/") for each in set(re.findall(r"project/([\w-]{36})/", read(projects)))]
