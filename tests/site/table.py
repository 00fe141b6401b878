"""Who gets in at each route. Each rule is (who does when the project is private, who does when it is public)."""

from apps.beekeeping.acts import ACTS, steering

PEOPLE = ("anonymous", "stranger", "observer", "member", "removed", "volunteer", "owner", "other_owner", "operator")

_ALL = frozenset(PEOPLE)
_ACCOUNTS = _ALL - {"anonymous"}
_MEMBERS = frozenset({"owner", "member"})
_TEAM = _MEMBERS | {"observer"}

ANYONE = (_ALL, _ALL)
SIGNED_IN = (_ACCOUNTS, _ACCOUNTS)
READERS = (_TEAM, _ALL)
ITS_PEOPLE = (_TEAM, _TEAM | {"volunteer"})
WORKERS = (_MEMBERS, _MEMBERS | {"volunteer"})
MEMBERS = (_MEMBERS, _MEMBERS)
GUARDS = (_MEMBERS, _ACCOUNTS - {"observer", "removed"})
APP_USERS = (_MEMBERS, _ALL)
ANYONE_IF_PUBLIC = (frozenset(), _ALL)
SIGNED_IN_IF_PUBLIC = (frozenset(), _ACCOUNTS)
OWNER = ({"owner"}, {"owner"})
STEERERS = ({"owner"}, {"owner", "operator"})
OPERATOR = ({"operator"}, {"operator"})
NOBODY = (frozenset(), frozenset())


def _rows(methods, rule, names):
    return {(method, name): rule for name in names.split() for method in methods.split()}


def _beekeeping(names):
    return " ".join(f"beekeeping:{name}" for name in names.split())


PAGES = {
    **_rows("GET", ANYONE, "home directory hive hive_now totals_now waiting words frame engine healthz"),
    **_rows("GET POST", ANYONE, "create invitation invitation_accept"),
    **_rows("POST", ANYONE, "language"),
    **_rows("GET", NOBODY, "metrics"),
    **_rows("GET", SIGNED_IN, "my_projects"),
    # A visitor who only looks is led to the choices. tests/lending has the doors of one project.
    **_rows("GET", ANYONE, "bee wheel"),
    **_rows("GET POST", ANYONE, "lend_chat lend_browser guest"),
    **_rows("POST", SIGNED_IN, "lend_trial"),
    **_rows("POST", ANYONE, "guest_leave"),
    **_rows("POST", NOBODY, "guest_key"),
    **_rows("GET", ANYONE, "nectar"),
    **_rows("GET", SIGNED_IN, "my_nectar"),
    # Only of someone who has earned nectar in a listed project. tests/nectar has that case.
    **_rows("GET", NOBODY, "contributor"),
    **_rows("GET", READERS, "board project project_now"),
    **_rows("GET POST", READERS, "report audit"),
    **_rows("GET", READERS, "decisions commits"),
    **_rows("GET POST", SIGNED_IN, "byline"),
    **_rows("GET", READERS, "memories"),
    **_rows("GET POST", OWNER, "new_team"),
    **_rows("GET", (_TEAM, _TEAM), "team team_document"),
    **_rows("POST", OWNER, "team"),
    **_rows("GET POST", SIGNED_IN, "preferences"),
    **_rows("POST", OWNER, "delete_preference"),
    **_rows("GET", READERS, "features councils"),
    **_rows("POST", OWNER, "councils"),
    **_rows("GET POST", MEMBERS, "council_turn"),
    **_rows("GET", OWNER, "council_calls api_council_charter"),
    **_rows("GET POST", OWNER, "council_charter"),
    **_rows("GET", (_TEAM, _TEAM), "council council_now"),
    **_rows("GET POST", (_TEAM, _TEAM), "api_council_events"),
    **_rows("GET", ANYONE, "beehub"),
    **_rows("GET", ANYONE, "beehub_graph beehub_skills"),
    **_rows("GET", ITS_PEOPLE, "graph"),
    **_rows("GET", ANYONE_IF_PUBLIC, "beehub_item"),
    # Only of a split goal, or of a library. tests/goals has those cases.
    **_rows("GET", NOBODY, "feature library library_download"),
    **_rows("GET", READERS, "repository"),
    # Only in a project on a repository. tests/repositories has those cases.
    **_rows("GET", NOBODY, "repository_cell"),
    **_rows("GET", READERS, "guards"),
    **_rows("POST", GUARDS, "guards"),
    **_rows("POST", ITS_PEOPLE, "leave"),
    **_rows("GET", ANYONE_IF_PUBLIC, "join copy"),
    **_rows("POST", SIGNED_IN_IF_PUBLIC, "copy"),
    **_rows("GET", (_MEMBERS, _ALL), "bee_for"),
    **_rows("POST", WORKERS, "bee_for lease"),
    **_rows("GET", APP_USERS, "live live_bundle"),
    # Only of an app that may email, or by a link from one. tests/capabilities has those cases.
    **_rows("GET POST", NOBODY, "app_email unsubscribe"),
    **_rows("GET POST", SIGNED_IN, "emailing_apps"),
    # Only with a signature. tests/capabilities has that case.
    **_rows("POST", NOBODY, "webhook"),
    **_rows("GET", MEMBERS, "preview preview_bundle pane"),
    # Only of an app that has files. tests/capabilities has those cases.
    **_rows("GET", NOBODY, "live_file preview_file beekeeping:data_file"),
    **_rows("POST", NOBODY, "live_upload preview_upload"),
}
BEEKEEPING = {
    **_rows("GET", SIGNED_IN, _beekeeping("index app_list projects_project_changelist")),
    **_rows("GET", ANYONE, _beekeeping("logout")),
    **_rows("GET", SIGNED_IN, _beekeeping("governance_decision_changelist")),
    **_rows("GET POST", SIGNED_IN, _beekeeping("registry_entry_changelist")),
    **_rows("GET", OWNER, _beekeeping("tests activity run autopilot_status examples example together")),
    **_rows("GET", OWNER, _beekeeping("data data_collection")),
    **_rows("GET POST", OWNER, _beekeeping("projects_project_change reword people settings autopilot")),
    **_rows("GET POST", OWNER, _beekeeping("feature connections")),
    **_rows("GET POST", OWNER, _beekeeping("data_add data_import data_record data_undo")),
    **_rows("GET", OWNER, _beekeeping("data_changes")),
    **_rows("POST", OWNER, _beekeeping("autopilot_switch data_download data_one_file data_export")),
    **_rows("GET POST", STEERERS, _beekeeping("steering")),
    **_rows("GET POST", OWNER, _beekeeping("guarding")),
    **_rows("GET POST", OWNER, _beekeeping("skills")),
    **_rows("GET", OWNER, _beekeeping("skill_download")),
    **_rows("GET POST", OPERATOR, _beekeeping("site")),
    **_rows("GET POST", NOBODY, "beekeeping/(?P<url>.*)$ beekeeping:login"),
}
# On a site with no mail and no GitHub, where only the owner has a second factor. tests/accounts has the other cases.
ACCOUNTS = {
    **_rows("GET POST", ANYONE, "account_login account_signup account_logout"),
    **_rows("GET", ANYONE, "owner_sign_in account_inactive account_reset_password"),
    **_rows("GET POST", SIGNED_IN, "account account_change_password account_set_password account_reauthenticate"),
    **_rows("GET POST", SIGNED_IN, "account_new_token personal_export personal_delete"),
    **_rows("GET", SIGNED_IN, "account_tokens personal_data mfa_index mfa_list_webauthn"),
    **_rows("POST", OWNER, "account_revoke_token"),
    **_rows("GET", SIGNED_IN, "account_devices"),
    **_rows("GET POST", SIGNED_IN, "account_add_terminal account_add_browser"),
    **_rows("GET POST", OWNER, "account_rename_device account_device_starting"),
    **_rows("POST", OWNER, "account_revoke_device"),
    **_rows("GET POST", SIGNED_IN, "mfa_activate_totp mfa_add_webauthn mfa_reauthenticate mfa_reauthenticate_webauthn"),
    **_rows("GET POST", SIGNED_IN, "mfa_generate_recovery_codes"),
    **_rows("GET", OWNER, "mfa_view_recovery_codes mfa_download_recovery_codes"),
    **_rows("GET POST", OWNER, "mfa_deactivate_totp"),
    **_rows("GET POST", NOBODY, "mfa_remove_webauthn mfa_edit_webauthn"),
    **_rows("GET POST", ANYONE, "mfa_authenticate mfa_login_webauthn"),
    **_rows("GET POST", ANYONE, "account_reset_password_from_key"),
    **_rows("GET", ANYONE, "account_reset_password_from_key_done"),
    **_rows("GET", ANYONE, "account_email account_email_verification_sent account_reset_password_done"),
    **_rows("GET POST", ANYONE, "account_request_reauthentication_code account_confirm_reauthentication_code"),
    **_rows("GET POST", NOBODY, "github_login github_callback socialaccount_connections socialaccount_signup"),
    **_rows("GET", NOBODY, "socialaccount_login_cancelled"),
}
API = {
    **_rows("GET", ANYONE, "api_docs api_schema api_site api_directory api_workers api_feed api_events"),
    **_rows("GET", ANYONE, "api_models api_beehub"),
    **_rows("GET", ANYONE_IF_PUBLIC, "api_beehub_item"),
    **_rows("GET", OWNER, "api_reused api_evolution"),
    **_rows("GET", ANYONE, "api_beehub_skills"),
    **_rows("GET PUT", SIGNED_IN, "api_me"),
    **_rows("GET", SIGNED_IN, "api_waiting api_waiting_councils api_consents"),
    **_rows("DELETE", SIGNED_IN, "api_consent"),
    **_rows("GET", ANYONE, "api_nectar"),
    **_rows("GET", SIGNED_IN, "api_my_nectar"),
    **_rows("GET", NOBODY, "api_contributor"),
    **_rows("GET POST", SIGNED_IN, "api_projects"),
    **_rows("POST", SIGNED_IN, "api_accept"),
    # It takes a token, and these people have only sessions.
    **_rows("POST", NOBODY, "api_own_data"),
    # They take a signed request.
    **_rows("GET DELETE", NOBODY, "api_device"),
    **_rows("POST", NOBODY, "api_guest_code api_device_projects"),
    **_rows("POST", ANYONE, "api_look_up api_pairings api_guests"),
    **_rows("GET", READERS, "api_project api_dashboard api_cells api_project_feed api_project_events api_board"),
    **_rows("POST", READERS, "api_report api_registry_export"),
    **_rows("GET", READERS, "api_memories api_commits"),
    **_rows("GET POST", MEMBERS, "api_bridge"),
    # The work is a release. tests/bridge has a cell, which is a member's too.
    **_rows("GET", OWNER, "api_bridge_work"),
    **_rows("GET PUT", SIGNED_IN, "api_byline"),
    **_rows("GET", ANYONE, "api_beehub_nodes api_beehub_edges"),
    **_rows("GET", ITS_PEOPLE, "api_nodes api_edges"),
    **_rows("GET POST", SIGNED_IN, "api_preferences"),
    **_rows("DELETE", OWNER, "api_preference"),
    **_rows("GET", READERS, "api_features api_repository_cells"),
    **_rows("GET", NOBODY, "api_repository_cell"),
    **_rows("POST", WORKERS, "api_repository_proposals"),
    **_rows("GET", SIGNED_IN, "api_council_packages"),
    **_rows("GET", READERS, "api_councils"),
    **_rows("POST", OWNER, "api_councils"),
    **_rows("GET", (_TEAM, _TEAM), "api_council api_council_journal"),
    **_rows("GET", MEMBERS, "api_council_turns"),
    **_rows("POST", MEMBERS, "api_council_words api_council_reply"),
    **_rows("PUT DELETE", MEMBERS, "api_council_lease"),
    **_rows("GET", OWNER, "api_council_calls api_council_spending"),
    **_rows("GET", OWNER, "api_splits"),
    **_rows("GET", OWNER, "api_skills api_wanted_skills"),
    **_rows("POST", OWNER, "api_teams api_interventions"),
    **_rows("GET", (_TEAM, _TEAM), "api_team api_team_document"),
    **_rows("GET POST", OWNER, "api_skill_versions"),
    **_rows("GET", NOBODY, "api_feature api_feature_choices api_library api_library_bees api_library_download"),
    **_rows("GET", ANYONE, "api_site_keys"),
    **_rows("POST", ANYONE, "api_site_export"),
    **_rows("POST", SIGNED_IN_IF_PUBLIC, "api_copy api_join"),
    **_rows("POST", ITS_PEOPLE, "api_leave"),
    **_rows("PUT", SIGNED_IN, "api_seat"),
    # Only one's own. tests/guards has that case.
    **_rows("DELETE", NOBODY, "api_seat"),
    **_rows("GET", SIGNED_IN, "api_my_guard api_stalls"),
    **_rows("GET", READERS, "api_guards api_results"),
    **_rows("GET POST", GUARDS, "api_counterexamples"),
    **_rows("POST", SIGNED_IN, "api_work api_reveals"),
    **_rows("GET", WORKERS, "api_card"),
    # The card is one that has been answered. tests/swarm/test_kits.py has who gets the kit of an open one.
    **_rows("GET", WORKERS, "api_kit"),
    **_rows("PUT DELETE", WORKERS, "api_lease"),
    **_rows("GET POST", WORKERS, "api_answers"),
    # The answer is one that the owner pasted.
    **_rows("GET", OWNER, "api_answer"),
    **_rows("GET", OWNER, "api_plan api_examples api_example api_tests api_stuck api_disputes api_offer api_releases"),
    **_rows("GET", OWNER, "api_gate_report api_history api_forecast api_members api_collections api_runs api_run"),
    **_rows("GET", OWNER, "api_trouble api_autopilot_calls api_autopilot_spending api_decisions api_registry"),
    **_rows("GET POST", OWNER, "api_invitations api_records"),
    **_rows("GET PUT DELETE", OWNER, "api_record"),
    **_rows("GET", OWNER, "api_record_changes"),
    **_rows("GET POST DELETE", OWNER, "api_record_change"),
    # Only of a record that holds a file. tests/capabilities has that case.
    **_rows("GET", NOBODY, "api_record_file"),
    **_rows("GET PUT", OWNER, "api_autopilot"),
    **_rows("POST", OWNER, "api_export api_import api_download api_one_file api_replay api_verify"),
    **_rows("GET", OWNER, "api_connections"),
    **_rows("PUT DELETE", OWNER, "api_connection_key"),
    **_rows("POST", OWNER, "api_autopilot_pause api_autopilot_resume api_autopilot_remove"),
    **_rows("POST", OWNER, " ".join(f"api_act_{name}" for name in ACTS)),
    **_rows("POST", STEERERS, " ".join(f"api_act_{name}" for name in steering.ACTS)),
    **_rows("GET", READERS, "api_steering api_published_decisions"),
    **_rows("GET", OPERATOR, "api_reports api_requests api_taken_down"),
    **_rows("POST", OPERATOR, "api_dismiss api_rulings"),
    **_rows("GET POST", NOBODY, "api_nowhere"),
}
TABLE = PAGES | BEEKEEPING | ACCOUNTS | API

# All that a signed request reaches. There, it gets in where its person would.
FOR_KEYS = {
    *_rows("GET", None, "api_site api_directory api_me api_my_nectar api_projects api_project api_cells"),
    *_rows("POST", None, "api_look_up api_accept api_join"),
    *_rows("GET", None, "api_card api_kit api_answers api_answer"),
    *_rows("PUT DELETE", None, "api_lease"),
    *_rows("POST", None, "api_answers"),
    *_rows("GET DELETE", None, "api_device"),
    *_rows("PUT DELETE", None, "api_seat"),
    *_rows("GET", None, "api_my_guard"),
    *_rows("GET POST", None, "api_counterexamples"),
    *_rows("POST", None, "api_work api_reveals"),
    *_rows("GET", None, "api_board api_models"),
    *_rows("GET", None, "api_bridge api_bridge_work"),
    *_rows("POST", None, "api_bridge"),
    *_rows("GET", None, "api_repository_cells"),
    *_rows("POST", None, "api_repository_proposals"),
    *_rows("POST", None, "api_council_reply"),
    *_rows("PUT DELETE", None, "api_council_lease"),
    *_rows("POST", None, "api_guest_code api_device_projects"),
}

# All that a guest's cookie adds to what a visitor reaches, in a public project that the guest has joined.
FOR_GUESTS = {
    *_rows("GET", None, "my_nectar api_me api_my_nectar api_projects api_my_guard api_card api_kit api_answers"),
    *_rows("POST", None, "lend_trial guest_key api_join api_work api_reveals api_answers"),
    *_rows("PUT DELETE", None, "api_lease"),
    *_rows("PUT", None, "api_seat"),
    *_rows("GET POST", None, "api_counterexamples"),
}

SOCKETS = {
    "a/<slug:slug>/socket/": APP_USERS,
    "preview/<slug:slug>/socket/": MEMBERS,
    "p/<slug:slug>/socket/": READERS,
    "hive/socket/": ANYONE,
}

# Who may find each text in any response at all.
TEXTS = {
    "goal": READERS,
    "summary": READERS,
    "model": READERS,
    # A report tells the operator a private project's name.
    "name": (_TEAM | {"operator"}, _ALL),
    "report": OPERATOR,
    **dict.fromkeys(["record", "reason", "label", "token", "preference", "device", "pilot", "review"], OWNER),
}
