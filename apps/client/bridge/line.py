"""Brings one line of works up to date: adopt, record merges, commit, push, open a pull request, sign.

Nothing is remembered between runs. The site's receipts and the branch itself say how far it has got, so a run that
was killed, or another member's, is carried on from wherever it stopped.
"""

import re
from dataclasses import dataclass, replace
from itertools import count

from apps.audit.commits import listed
from apps.audit.works import PULL, Receipt, Work, blobs_hash, branch_name, turn_of
from apps.client.bridge import messages
from apps.client.bridge.clone import Clone, Tell
from apps.client.bridge.making import Held, make_commit
from apps.client.bridge.merges import Open, merges_of
from apps.client.bridge.site import Site
from apps.git.errors import GitError, UnsafePath
from apps.git.paths import check_branch, check_path
from apps.wording import _


@dataclass(frozen=True)
class Choices:
    folder: str | None = None
    """For releases. Empty is the repository's top, and None is where they were last."""
    afresh: tuple[str, ...] = ()
    """Branches to give up."""
    allows_dotfiles: bool = False


class Line:
    def __init__(self, site: Site, clone: Clone, name: str, choices: Choices, tell: Tell) -> None:
        self._site, self._clone, self._name, self._choices, self._tell = site, clone, name, choices, tell
        self._works = [work for work in site.works if work.line == name]
        self._tips: dict[str, str | None] = {}

    def carry(self) -> None:
        """Raises Held, GitError or Failure. What was done before that stays done."""
        if all(receipt and receipt.merge for receipt in map(self._receipt, self._works)):
            return
        self._folder = self._choose_folder()
        free = self._adopt_all()
        self._record_merges()
        turn = self._turn
        if not self._can_go_on():
            if self._branch(turn) in self._choices.afresh:
                self._tell(_("%(branch)s is given up. Close its pull request.", branch=self._branch(turn)))
            turn = max(free, turn + 1)
        if self._open(turn) or self._waiting(turn):
            self._extend(turn)

    def _receipt(self, work: Work) -> Receipt | None:
        return self._site.receipts.get(work.number)

    @property
    def _receipted(self) -> Open:
        return [(work, receipt) for work in self._works if (receipt := self._receipt(work))]

    @property
    def _turn(self) -> int:
        return max((turn_of(receipt.branch) for _work, receipt in self._receipted), default=0)

    def _branch(self, turn: int) -> str:
        return check_branch(branch_name(self._site.slug, self._name, turn))

    def _tip(self, turn: int) -> str | None:
        if (branch := self._branch(turn)) not in self._tips:
            self._tips[branch] = self._clone.tip(branch)
        return self._tips[branch]

    def _open(self, turn: int) -> Open:
        return [(work, each) for work, each in self._receipted if not each.merge and turn_of(each.branch) == turn]

    def _waiting(self, turn: int) -> list[Work]:
        """Those with no commit, or with one on a branch that was given up."""
        done = {work.number for work, each in self._receipted if each.merge or turn_of(each.branch) >= turn}
        return [work for work in self._works if work.number not in done]

    def _before(self, work: Work) -> Receipt | None:
        place = self._works.index(work)
        return self._receipt(self._works[place - 1]) if place else None

    def _choose_folder(self) -> str:
        if not self._works[0].is_release:
            return ""
        last = self._receipted[-1][1].folder if self._receipted else self._site.slug
        folder = last if self._choices.folder is None else self._choices.folder
        if folder != last and self._open(self._turn) and self._branch(self._turn) not in self._choices.afresh:
            said = _("The releases on %(branch)s are in another folder. Merge it first, or leave out --folder.")
            raise Held(said % {"branch": self._branch(self._turn)})
        return folder and check_path(folder)

    def _receipt_for(self, work: Work, commit: str, turn: int) -> Receipt:
        blobs, earlier = self._clone.commits.blobs(commit, work, self._folder), self._receipt(work)
        return Receipt(
            work=work.number,
            commit=commit,
            parent=self._clone.git.show(commit).parents[0],
            blobs=blobs_hash(blobs),
            branch=self._branch(turn),
            base=self._clone.base,
            folder=self._folder,
            replaces=earlier.commit if earlier and earlier.commit != commit else "",
        )

    def _adopt_all(self) -> int:
        """Signs for commits that were pushed and have no receipt. Gives the first turn that has no branch yet."""
        for turn in count(max(self._turn, 1)):
            if tip := self._tip(turn):
                self._adopt(turn, tip, self._waiting(turn))
            elif turn > self._turn:
                break
        # The branch may have been merged and deleted since.
        self._adopt(max(self._turn, 1), self._clone.base_tip, [each for each in self._works if not self._receipt(each)])
        return turn

    def _adopt(self, turn: int, tip: str, works: list[Work]) -> None:
        for work in works:
            commit = self._clone.marked(tip, messages.mark(self._site, work))
            if not commit or any(self._clone.commits.faults(commit, work, self._folder)):
                return
            receipt, before = self._receipt_for(work, commit, turn), self._before(work)
            follows = before is not None and receipt.parent == before.commit
            if not (follows or ((before is None or before.merge) and self._clone.is_on_base(receipt.parent))):
                return
            self._site.hand_in(receipt)
            self._tell(_("%(work)s was committed already, as %(commit)s.", work=work, commit=commit[:10]))

    def _record_merges(self) -> None:
        unmerged = self._open(self._turn)
        if others := {receipt.base for _work, receipt in unmerged} - {self._clone.base}:
            if self._branch(self._turn) in self._choices.afresh:
                return
            said = _("%(branch)s is meant for %(base)s. Give that as --base.")
            raise Held(said % {"branch": self._branch(self._turn), "base": others.pop()})
        merges = merges_of(self._clone, unmerged)
        for work, receipt in unmerged:
            if merge := merges.get(work.number):
                self._site.hand_in(replace(receipt, merge=merge))
                self._tell(_("%(work)s was merged, in %(commit)s.", work=work, commit=merge[:10]))

    def _can_go_on(self) -> bool:
        """After a squash, more commits on the same branch would propose the earlier ones again."""
        turn = self._turn
        if not self._open(turn) or self._branch(turn) in self._choices.afresh:
            return False
        merged = [each for _work, each in self._receipted if each.merge and turn_of(each.branch) == turn]
        return all(self._clone.is_on_base(receipt.commit) for receipt in merged)

    def _start(self, work: Work) -> str:
        """What a new branch rests on. It is on the base branch, so a push publishes nothing else."""
        clone, before = self._clone, self._before(work)
        if before and not clone.is_on_base(before.merge) and before.branch not in self._choices.afresh:
            said = _(
                "The earlier work is not on %(base)s here. Go to the right clone, or add --afresh %(branch)s.",
                base=clone.base,
                branch=before.branch,
            )
            raise Held(said)
        if work.is_release:
            return clone.base_tip
        starts = [before.commit, before.merge] if before else [work.facts["commit"]]
        if not (starts := list(filter(clone.is_on_base, starts))):
            said = _(
                "%(work)s starts from commit %(commit)s, which is not on %(base)s. Push it, or go to the right clone."
            )
            raise Held(said % {"work": work, "commit": work.facts["commit"][:10], "base": clone.base})
        if paths := clone.commits.misread(starts[0], work):
            said = _("%(work)s was checked with another %(paths)s than is there now. Propose it again on a new branch.")
            raise Held(said % {"work": work, "paths": listed(paths)})
        return starts[0]

    def _head(self, turn: int) -> str | None:
        """The branch's last commit, once it is certain that nobody has changed the branch."""
        if not (committed := self._open(turn)):
            return None
        head, tip, branch = committed[-1][1].commit, self._tip(turn), self._branch(turn)
        if not self._clone.has(head) and not tip:
            said = _("%(branch)s is not here. Run this in the clone that made it, or add --afresh %(branch)s.")
            raise Held(said % {"branch": branch})
        if tip and not self._clone.git.is_ancestor(tip, head):
            said = _(
                "%(branch)s was changed after Waggle committed to it, and is left alone. "
                "To commit the work again on a new branch, add --afresh %(branch)s."
            )
            raise Held(said % {"branch": branch})
        if tip != head:
            self._require_as_signed(committed)
        return head

    def _require_as_signed(self, committed: Open) -> None:
        """Receipts come from the site, which could name any commit of this clone to have it pushed."""
        clone, before = self._clone, self._before(committed[0][0])
        for work, receipt in committed:
            is_exact = clone.has(receipt.commit) and not any(clone.commits.faults(receipt.commit, work, receipt.folder))
            is_ours = is_exact and clone.marked(receipt.commit, messages.mark(self._site, work)) == receipt.commit
            parent = clone.git.show(receipt.commit).parents[0] if is_ours else ""
            follows = before is not None and not before.merge and parent == before.commit
            if not (is_ours and (follows or clone.is_on_base(parent))):
                said = _("%(work)s has a receipt for a commit that is not that work. Add --afresh %(branch)s.")
                raise Held(said % {"work": work, "branch": receipt.branch})
            before = receipt

    def _extend(self, turn: int) -> None:
        branch, waiting, held = self._branch(turn), self._waiting(turn), None
        head, unsigned = self._head(turn) or self._start(waiting[0]), Open()
        for work in waiting:
            try:
                head = make_commit(self._site, self._clone, work, head, self._folder, self._choices.allows_dotfiles)
            except (Held, UnsafePath) as error:
                held = error
                break
            unsigned.append((work, self._receipt_for(work, head, turn)))
        whole = self._open(turn) + unsigned
        # A branch whose pull request was closed or deleted is not brought back until it has something new.
        if any(not receipt.pull for _work, receipt in whole):
            if self._tip(turn) != head:
                self._clone.put(head, branch)
            for work, receipt in unsigned:
                self._tell(
                    _("%(work)s is %(commit)s on %(branch)s.", work=work, commit=receipt.commit[:10], branch=branch)
                )
            pull = self._propose(branch, [work for work, _receipt in whole])
            for work, receipt in whole:
                if (signed := replace(receipt, pull=pull or receipt.pull)) != self._receipt(work):
                    self._site.hand_in(signed)
        if whole:
            self._tell_standing(branch, head, self._site.receipts[whole[-1][0].number].pull)
        if held:
            raise held

    def _propose(self, branch: str, works: list[Work]) -> str:
        """The pull request's address, or nothing. The commits are safe without one, so a failure stops nothing."""
        if not self._clone.pulls:
            return ""
        try:
            url = self._clone.pulls.open(branch, self._clone.base, *messages.pull_request(self._site, works)).url
        except GitError as error:
            self._tell(str(error))
            return ""
        return url if re.fullmatch(PULL, url) else ""

    def _tell_standing(self, branch: str, head: str, pull: str) -> None:
        git, words = self._clone.git, {"branch": branch, "base": self._clone.base}
        self._tell(_("%(branch)s waits to be merged into %(base)s.", **words) + f" {pull}" * bool(pull))
        if git.is_ancestor(self._clone.base_tip, head):
            return
        if conflicts := git.try_merge(self._clone.base_tip, head).conflicts:
            said = _("%(base)s has moved on, and conflicts with it in %(paths)s. Settle that when you merge.")
            self._tell(said % (words | {"paths": listed(conflicts)}))
        else:
            self._tell(_("%(base)s has moved on since the branch began. The two do not conflict.", **words))
