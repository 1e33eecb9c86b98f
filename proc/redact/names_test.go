package redact

import (
	"strings"
	"testing"
)

func TestCredentialNames(t *testing.T) {
	for name := range strings.FieldsSeq(`ANTHROPIC_API_KEY db_password GH_TOKEN authToken PGPASSWORD MYSQL_PWD SSHPASS --client-secret
		SECRET_KEY_BASE AWS_SECRET_ACCESS_KEY AWS_BEARER_TOKEN_BEDROCK CLAUDE_CODE_OAUTH_TOKEN x-api-key APIKey STRIPE_KEY GITHUB_PAT
		_authToken REDISCLI_AUTH Authorization DB_PASSWORD_2 API_TOKEN_TEST MAX_DB_PASSWORD`) {
		if !IsCredentialName(name) {
			t.Errorf("%s is not taken for a credential", name)
		}
	}
	for name := range strings.FieldsSeq(`MAX_OUTPUT_TOKENS SSH_AUTH_SOCK PWD OLDPWD keyboard author PATH HTTPS_PROXY ANTHROPIC_BASE_URL
		--password-stdin TOKEN_FILE GIT_ASKPASS --max-tokens tokenizer monkey --no-password CLAUDE_CODE_SKIP_BEDROCK_AUTH bypass
		CLAUDE_CODE_API_KEY_HELPER_TTL_MS StrictHostKeyChecking GIT_AUTHOR_NAME XAUTHORITY primary_key --auth-type env_key_name`) {
		if IsCredentialName(name) {
			t.Errorf("%s is taken for a credential", name)
		}
	}
}
