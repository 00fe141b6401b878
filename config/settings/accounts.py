"""Signing up and signing in. With no mail server, an account is a name and a password."""

from config import sign_in

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["apps.accounts.backend.Backend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

if _server := sign_in.mail_server():
    EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    EMAIL_HOST, EMAIL_PORT = _server.host, _server.port
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _server.user, _server.password
    EMAIL_USE_TLS, EMAIL_USE_SSL = _server.scheme == "smtp+tls", _server.scheme == "smtps"
    EMAIL_TIMEOUT = 10
    DEFAULT_FROM_EMAIL = sign_in.mail_sender()
else:
    EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
HAS_MAIL = _server is not None

ACCOUNT_ADAPTER = "apps.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "add_email": "apps.accounts.forms.AddressForm",
    "change_password": "apps.accounts.forms.ChangePasswordForm",
    "login": "apps.accounts.forms.SignInForm",
    "reset_password": "apps.accounts.forms.ForgottenPasswordForm",
    "reset_password_from_key": "apps.accounts.forms.ResetPasswordForm",
    "set_password": "apps.accounts.forms.SetPasswordForm",
    "signup": "apps.accounts.forms.SignUpForm",
}
ACCOUNT_SIGNUP_ENABLED = sign_in.is_sign_up_open()
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*"] if HAS_MAIL else ["username*", "password1*"]
ACCOUNT_LOGIN_METHODS = {"username", "email"} if HAS_MAIL else {"username"}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if HAS_MAIL else "none"
# A link would often open in another browser, which has lost the invitation, the visitor's data and the page to go to.
ACCOUNT_EMAIL_VERIFICATION_BY_CODE_ENABLED = HAS_MAIL
ACCOUNT_EMAIL_VERIFICATION_SUPPORTS_RESEND = True
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_EMAIL_NOTIFICATIONS = HAS_MAIL
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Waggle] "
# A classroom shares one address. allauth counts a password as wrong until it has been checked, so many at once add up.
ACCOUNT_RATE_LIMITS = {
    "confirm_email": "5/10m/key",
    "login": "120/m/ip",
    "login_failed": "60/5m/ip,5/5m/key",
    "reset_password": "20/m/ip,5/10m/key",
    "signup": "100/5m/ip",
}
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_REAUTHENTICATION_METHODS = {"password", "mfa", "code"} if HAS_MAIL else {"password", "mfa"}
ACCOUNT_REAUTHENTICATION_TIMEOUT = 300

MFA_ADAPTER = "apps.accounts.second_factors.SecondFactorAdapter"
MFA_FORMS = {
    "add_webauthn": "apps.accounts.passkey_forms.AddForm",
    "authenticate_webauthn": "apps.accounts.passkey_forms.SecondStepForm",
    "edit_webauthn": "apps.accounts.passkey_forms.RenameForm",
    "login_webauthn": "apps.accounts.passkey_forms.SignInForm",
    "reauthenticate_webauthn": "apps.accounts.passkey_forms.ConfirmForm",
}
MFA_SUPPORTED_TYPES = ["totp", "webauthn", "recovery_codes"]
MFA_PASSKEY_LOGIN_ENABLED = True
MFA_RATE_LIMITS = {"webauthn_login": ACCOUNT_RATE_LIMITS["login"]}
MFA_TOTP_ISSUER = "Waggle"
MFA_TOTP_TOLERANCE = 1

SOCIALACCOUNT_ADAPTER = "apps.accounts.github.GitHubAdapter"
SOCIALACCOUNT_FORMS = {"signup": "apps.accounts.forms.GitHubSignUpForm"}
SOCIALACCOUNT_PROVIDERS = sign_in.providers()
SOCIALACCOUNT_AUTO_SIGNUP = False
HAS_GITHUB = bool(SOCIALACCOUNT_PROVIDERS)
# Whoever this accepts may sign up even when sign-up is closed.
SIGN_UP_PASS = "apps.teams.views.invitation_in_hand"
