import huggingface_hub

from apps.finding import meaning


def test_the_model_is_asked_for_by_its_commit(monkeypatch):
    def fetch(_model, _name, revision="main", local_files_only=False):
        asked.append(revision)
        if local_files_only:
            raise FileNotFoundError

    asked = []
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fetch)
    monkeypatch.setattr(meaning, "_encoder", meaning._encoder.__wrapped__)
    meaning.download()
    assert [len(each) for each in asked] == [40] * 3
