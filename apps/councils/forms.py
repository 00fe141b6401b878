import zipfile
import zlib
from typing import IO, Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.councils import models
from apps.councils.amendments import as_adopted
from apps.councils.models import Run
from apps.councils.runs import start_run
from apps.councils.turns import LONGEST_REPLY
from apps.deliberation.council import MOST_TEXT
from apps.deliberation.folders import shipped, shipped_names
from apps.deliberation.package import MANIFEST, MOST_BYTES, Package, belongs, check_size, read_package
from apps.deliberation.policies import POLICIES
from apps.deliberation.reading import InvalidPackage
from apps.projects.models import Project


def _unzipped(upload: IO[bytes]) -> dict[str, bytes]:
    """The package is in the folder that holds the outermost manifest. Nothing is written to disk."""
    with zipfile.ZipFile(upload) as archive:
        manifests = [name for name in archive.namelist() if f"/{name}".endswith(f"/{MANIFEST}")]
        root, files, size = min(manifests, key=len, default="").removesuffix(MANIFEST), dict[str, bytes](), 0
        for name in archive.namelist():
            if name.startswith(root) and belongs(path := name.removeprefix(root)):
                # Python bounds what one read unpacks only for these two methods.
                if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise zipfile.BadZipFile
                with archive.open(name) as file:
                    files[path] = file.read(MOST_BYTES + 1)
                check_size(len(files), size := size + len(files[path]) + len(path), path)
    return files


def _shipped() -> list[tuple[str, str]]:
    return [(name, gettext(shipped(name).manifest.name)) for name in shipped_names()]


class StartForm(forms.Form):
    question = forms.CharField(label=_("Your question"), max_length=MOST_TEXT, widget=forms.Textarea({"rows": 3}))
    package = forms.ChoiceField(label=_("The council"), choices=_shipped, initial="review-board")
    filler = forms.ChoiceField(
        label=_("Who takes the seats"), choices=Run.Filler.choices, initial="cards", widget=forms.RadioSelect
    )
    upload = forms.FileField(
        label=_("A package of your own"),
        required=False,
        help_text=_("A zip file of its folder. It takes the place of the council chosen above."),
    )
    readers = forms.ChoiceField(label=_("Who may read it"), choices=Run.Readers.choices, initial="team")
    policy = forms.ChoiceField(label=_("Rules"), choices=[(name, name) for name in POLICIES], initial="default")
    most_calls = forms.IntegerField(
        label=_("Most calls to an AI"), min_value=1, max_value=models.MOST_CALLS, initial=models.CALLS
    )
    most_tokens = forms.IntegerField(
        label=_("Most tokens"), min_value=1000, max_value=models.MOST_TOKENS, initial=models.TOKENS
    )
    seed = forms.IntegerField(label=_("A simulation's seed"), min_value=0, max_value=2**31 - 1, initial=0)

    def clean_upload(self) -> Package | None:
        if not (upload := self.cleaned_data["upload"]):
            return None
        try:
            if upload.size > 2 * MOST_BYTES:
                check_size(0, upload.size, "")
            return read_package(_unzipped(upload))
        except InvalidPackage as error:
            raise forms.ValidationError(str(error)) from None
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError, OverflowError):
            message = gettext("This cannot be opened as a zip file. Zip the package's folder again, with no password.")
            raise forms.ValidationError(message) from None

    def start(self, project: Project, by: User, package: Package | None = None) -> Run:
        chosen: dict[str, Any] = dict(self.cleaned_data)
        upload, name, policy = chosen.pop("upload"), chosen.pop("package"), POLICIES[chosen.pop("policy")]
        package = as_adopted(project, package or upload or shipped(name))
        return start_run(project=project, by=by, package=package, policy=policy, **chosen)


class WordsForm(forms.Form):
    text = forms.CharField(max_length=MOST_TEXT, error_messages={"required": _("Write something first.")})


class ReplyForm(forms.Form):
    text = forms.CharField(max_length=LONGEST_REPLY, error_messages={"required": _("Write something first.")})
    model = forms.CharField(max_length=80, required=False, help_text="The AI's name, as you know it.")
    is_own = forms.BooleanField(required=False, help_text="They are a person's own words, and no AI's.")
    topic = forms.CharField(max_length=80, required=False, help_text="With `is_own`, the answer that they vote for.")
