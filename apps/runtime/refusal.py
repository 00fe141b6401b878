class Refusal(Exception):
    """Fails the step. The person is shown `message`, and `detail` is for whoever must mend the app."""

    def __init__(self, code: str, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.error = {"code": code, "message": message} | ({"detail": detail} if detail else {})
