"""The schema and its page, and that the API keeps up with the pages."""

import re

import pytest
from django.urls import URLResolver, get_resolver
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from tests.api.calling import operations, schema
from tests.swarm.building import Page

COUNTERPARTS = {
    "home": "api_site",
    "totals_now": "api_site",
    "hive": "api_site api_workers api_feed",
    "hive_now": "api_events",
    "directory": "api_directory",
    "beehub": "api_beehub",
    "beehub_graph": "api_beehub_nodes api_beehub_edges",
    "graph": "api_nodes api_edges",
    "beehub_skills": "api_beehub_skills",
    "beehub_item": "api_beehub_item",
    "nectar": "api_nectar",
    "my_nectar": "api_my_nectar",
    "contributor": "api_contributor",
    "join": "api_join",
    "copy": "api_copy",
    "my_projects": "api_projects",
    "project_now": "api_project_events",
    "account": "api_me",
    "emailing_apps": "api_consents api_consent",
    "unsubscribe": "api_consent",
    "personal_data": "api_own_data",
    "personal_export": "api_own_data",
    "create": "api_projects",
    "bee": "api_work api_projects api_models",
    "lend_chat": "api_work api_lease api_answers api_answer",
    "lend_browser": "api_work api_seat api_reveals api_my_guard",
    "guest": "api_guests api_guest_code",
    "guest_key": "api_guests",
    "bee_for": "api_card api_answers api_answer",
    "lease": "api_lease",
    "board": "api_board",
    "commits": "api_commits api_bridge api_bridge_work",
    "byline": "api_byline",
    "councils": "api_councils api_council_packages",
    "council": "api_council api_council_journal api_council_words",
    "council_now": "api_council_events",
    "council_turn": "api_council_turns api_council_reply",
    "council_charter": "api_council_charter",
    "council_calls": "api_council_calls api_council_spending",
    "memories": "api_memories api_act_forget",
    "preferences": "api_preferences",
    "delete_preference": "api_preference",
    "project": "api_project api_dashboard api_cells api_project_feed",
    "audit": "api_registry_export api_site_export api_site_keys",
    "guards": "api_guards api_results api_counterexamples",
    "beekeeping:guarding": "api_stalls api_act_accept_bee api_act_return_bee api_act_accept_bees api_act_set_guarding",
    "invitation": "api_look_up",
    "invitation_accept": "api_accept",
    "leave": "api_leave",
    "report": "api_report",
    "waiting": "api_waiting",
    "beekeeping:index": "api_waiting api_waiting_councils",
    "beekeeping:site": "api_reports api_dismiss api_requests api_taken_down api_rulings",
    "beekeeping:projects_project_changelist": "api_projects",
    "beekeeping:projects_project_change": "api_plan api_stuck api_disputes api_offer api_forecast api_trouble",
    "beekeeping:governance_decision_changelist": "api_decisions",
    "beekeeping:registry_entry_changelist": "api_registry api_verify",
    "beekeeping:people": "api_members api_invitations",
    "beekeeping:settings": "api_act_make_public api_act_make_private api_act_allow_models api_act_delete",
    "new_team": "api_teams",
    "team": "api_team api_interventions",
    "team_document": "api_team_document",
    "repository": "api_repository_cells",
    "repository_cell": "api_repository_cell",
    "features": "api_features",
    "feature": "api_feature",
    "library": "api_library api_library_bees",
    "library_download": "api_library_download",
    "beekeeping:feature": "api_splits api_feature_choices",
    "beekeeping:steering": "api_steering api_act_pause api_act_resume api_act_boost api_act_use_beacon",
    "decisions": "api_published_decisions",
    "beekeeping:skills": "api_skills api_skill_versions api_wanted_skills api_act_adopt_skill api_act_skip_skill",
    "beekeeping:skill_download": "api_skills api_skill_versions",
    "beekeeping:tests": "api_tests",
    "beekeeping:reword": "api_act_write_example",
    "beekeeping:examples": "api_examples",
    "beekeeping:example": "api_example",
    "beekeeping:activity": "api_runs api_trouble",
    "beekeeping:run": "api_run api_replay",
    "beekeeping:autopilot": "api_autopilot api_autopilot_calls api_autopilot_spending",
    "beekeeping:autopilot_status": "api_autopilot",
    "beekeeping:autopilot_switch": "api_autopilot_pause api_autopilot_resume api_autopilot_remove",
    "beekeeping:connections": "api_connections api_connection_key",
    "beekeeping:data": "api_collections",
    "beekeeping:data_collection": "api_records",
    "beekeeping:data_add": "api_records",
    "beekeeping:data_record": "api_record",
    "beekeeping:data_changes": "api_record_changes",
    "beekeeping:data_undo": "api_record_change",
    "beekeeping:data_file": "api_record_file",
    "beekeeping:data_export": "api_export",
    "beekeeping:data_import": "api_import",
    "beekeeping:data_one_file": "api_one_file",
    "beekeeping:data_download": "api_download",
}
ONLY_ON_PAGES = {
    "A stolen token must not be able to take over or end an account": (
        r"account_.*|personal_delete|mfa_.*|socialaccount_.*|github_.*|owner_sign_in|beekeeping:log(in|out)"
    ),
    "An app is used in a browser, over its own socket": (
        r"(live|preview)(_bundle|_upload|_file)?|pane|frame|engine|words|beekeeping:together"
    ),
    "A program can run the gate itself before it answers": "lend_trial",
    "No program may agree to email for a person": "app_email",
    "It only clears a cookie": "guest_leave",
    "A program says Accept-Language": "language",
    "It only leads to another page": "beekeeping:app_list",
    "It is for programs already": "healthz|metrics|webhook|wheel",
}


def _names(patterns, space=""):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from _names(each.url_patterns, f"{each.namespace}:" if each.namespace else space)
        elif each.name:
            yield space + each.name


def test_every_page_has_a_counterpart_or_a_reason_to_have_none():
    names = set(_names(get_resolver().url_patterns))
    pages = {name for name in names if not re.fullmatch("|".join(["api_.*", *ONLY_ON_PAGES.values()]), name)}
    assert pages == set(COUNTERPARTS)
    assert set(" ".join(COUNTERPARTS.values()).split()) <= names


@pytest.mark.slow
def test_the_schema_is_valid_and_was_made_without_a_warning(client):
    response = client.get("/api/v1/schema/")
    validate_schema(response.json())
    assert not GENERATOR_STATS
    assert client.get("/api/v1/schema/", headers={"If-None-Match": response["ETag"]}).status_code == 304


def test_the_reference_has_every_operation_and_no_link_that_leads_nowhere(client, db):
    response = client.get("/api/v1/docs/")
    ids = re.findall(r' id="([^"]+)"', response.text)
    described = [schema()["paths"][path][method.lower()] for method, path in operations()]
    assert all(each["summary"] and each["operationId"] in ids for each in described)
    assert {link[1:] for link in Page(response).links if link.startswith("#")} <= set(ids)
    assert len(ids) == len(set(ids))
