package redact

import (
	"strings"
	"sync"
)

// rules say where a program takes a secret. Options with a telling name, such as --password, need no rule.
type rules struct {
	// after lists subcommands, one of which must come first.
	after string
	// options lists the options whose value is secret. A sign after one narrows that:
	//
	//	-p+            only a value that is joined to the option
	//	-u: -U% -x=    only what follows that sign in the value
	//	-S<            not a value, but the program's input
	options string
	// switches are the letters that can come before such an option in one word, as the s of -su.
	switches string
	// wordOptions is set if a word may follow one dash, so that -key is not -k with a value.
	wordOptions bool
	// operand is the place of the secret among the arguments that are not options, counted from 1, or one of the constants below.
	operand int
	// pairs is the sign in an operand that a secret follows, as in name=value.
	pairs string
}

const (
	lastOperand = -1
	// secretOperand is the only operand, or any that looks like a secret.
	secretOperand = -2
)

func splitRule(rule string) (option, sign string) {
	option = strings.TrimRight(rule, "+:%=,<")
	return option, rule[len(option):]
}

// programs has the rules by the name of the program, or of a subcommand that many programs share.
var programs = sync.OnceValue(func() map[string]rules {
	byName := map[string]rules{}
	for names, r := range map[string]rules{
		"mysql mysqldump mysqlimport mysqlshow mysqlcheck mysqlsh mysqlpump mysqlbinlog": {options: "-p+"},

		"mariadb mariadb-dump mariadb-admin mysqladmin 7z 7za 7zr 7zz": {options: "-p+"},

		"rar unrar": {options: "-p+"},

		"mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat sshpass": {options: "-p"},

		"cqlsh cypher-shell couchbase-cli rabbitmqadmin evil-winrm rdesktop mycli beeline": {options: "-p"},

		"twine": {options: "-p"},

		"sqlcmd bcp osql tsql ipmitool mosquitto_pub mosquitto_sub": {options: "-P"}, //nolint:misspell // The program is spelt so.

		"zip unzip": {options: "-P", switches: "rqeoj9"},

		"redis-cli valkey-cli keydb-cli redis-benchmark": {options: "-a"},

		"curl": {options: "-u: -U: --user: --proxy-user: -E: --cert: -b= --oauth2-bearer", switches: "sSLkfviIOgGjJnNq46#"},

		"http https xh": {options: "-a:"},

		"ab": {options: "-A: -P:"},

		"etcdctl": {options: "--user:"},

		"lftp": {options: "-u,"},

		"smbclient rpcclient smbget smbcacls winexe": {options: "-U% --user%"},

		"net": {after: "user", operand: 2},

		"ConvertTo-SecureString": {operand: 1},

		"pulumi": {after: "--secret", operand: 2},

		"user-secrets": {after: "set", operand: 2},

		"ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldapcompare ldapmodrdn": {options: "-w", switches: "xLZv"},

		"ldappasswd slappasswd": {options: "-w -s -a", switches: "xZv"},

		"openssl": {options: "-k -K -hmac -macopt:", wordOptions: true},

		"ssh-keygen": {options: "-N -P", switches: "q"},

		"htpasswd": {after: "-b -bc -cb -nb -bn -bB -Bb -nbB -Bbn -bnB -Bnb -nBb -bBc -bcB -cbB -cBb -Bbc -bm -mb -bs -nbm", operand: lastOperand},

		"useradd usermod": {options: "-p"},

		"security": {options: "-w -p -P"},

		"snmpwalk snmpget snmpset snmpbulkwalk": {options: "-c -A -X"},

		"sudo": {options: "-S< --stdin<", switches: "kEHnv"},

		// docker, podman, helm registry, az, oc, cf and many more.
		"login": {options: "-p"},

		"az": {after: "sql postgres mysql vm acr", options: "-p"},

		// gh, kubectl, az keyvault, fly, doppler and their like.
		"secret secrets": {after: "set create generic put import", options: "-b --body --value --from-literal= --data", pairs: "="},

		"kubectl oc": {after: "secret", options: "--from-literal="},

		"aws": {after: "secretsmanager put-parameter", options: "--secret-string --secret-binary --value"},

		"vault bao": {after: "login unseal put patch write", operand: secretOperand, pairs: "="},

		"add-authtoken": {operand: 1},

		"rabbitmqctl": {after: "add_user change_password authenticate_user", operand: 2},

		"wpa_passphrase": {operand: 2},

		"sqlplus expdp impdp rman": {pairs: "/"},

		"xfreerdp wfreerdp": {pairs: "/p:"},

		"mc": {after: "alias", operand: 5},
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = r
		}
	}
	return byName
})
