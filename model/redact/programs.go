package redact

import "strings"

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

// rulesOf is the table of programs.
func rulesOf(program string) (r rules, known bool) {
	switch program {
	case "mysql", "mysqldump", "mysqlimport", "mysqlshow", "mysqlcheck", "mysqlsh", "mysqlpump", "mysqlbinlog", "mariadb", "mariadb-dump",
		"mariadb-admin", "mysqladmin", "7z", "7za", "7zr", "7zz", "rar", "unrar":
		r = rules{options: "-p+"}
	case "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "mongostat", "sshpass", "cqlsh", "cypher-shell",
		"couchbase-cli", "rabbitmqadmin", "evil-winrm", "rdesktop", "mycli", "beeline", "twine":
		r = rules{options: "-p"}
	case "sqlcmd", "bcp", "osql", "tsql", "ipmitool", "mosquitto_pub", "mosquitto_sub":
		r = rules{options: "-P"}
	case "zip", "unzip":
		r = rules{options: "-P", switches: "rqeoj9"}
	case "redis-cli", "valkey-cli", "keydb-cli", "redis-benchmark":
		r = rules{options: "-a"}
	case "curl":
		r = rules{options: "-u: -U: --user: --proxy-user: -E: --cert: -b= --oauth2-bearer", switches: "sSLkfviIOgGjJnNq46#"}
	case "http", "https", "xh":
		r = rules{options: "-a:"}
	case "ab":
		r = rules{options: "-A: -P:"}
	case "etcdctl":
		r = rules{options: "--user:"}
	case "lftp":
		r = rules{options: "-u,"}
	case "smbclient", "rpcclient", "smbget", "smbcacls", "winexe":
		r = rules{options: "-U% --user%"}
	case "net":
		r = rules{after: "user", operand: 2}
	case "ConvertTo-SecureString":
		r = rules{operand: 1}
	case "pulumi":
		r = rules{after: "--secret", operand: 2}
	case "user-secrets":
		r = rules{after: "set", operand: 2}
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldapcompare", "ldapmodrdn":
		r = rules{options: "-w", switches: "xLZv"}
	case "ldappasswd", "slappasswd":
		r = rules{options: "-w -s -a", switches: "xZv"}
	case "openssl":
		r = rules{options: "-k -K -hmac -macopt:", wordOptions: true}
	case "ssh-keygen":
		r = rules{options: "-N -P", switches: "q"}
	case "htpasswd":
		r = rules{after: "-b -bc -cb -nb -bn -bB -Bb -nbB -Bbn -bnB -Bnb -nBb -bBc -bcB -cbB -cBb -Bbc -bm -mb -bs -nbm", operand: lastOperand}
	case "useradd", "usermod":
		r = rules{options: "-p"}
	case "security":
		r = rules{options: "-w -p -P"}
	case "snmpwalk", "snmpget", "snmpset", "snmpbulkwalk":
		r = rules{options: "-c -A -X"}
	case "sudo":
		r = rules{options: "-S< --stdin<", switches: "kEHnv"}
	case "login":
		// docker, podman, helm registry, az, oc, cf and many more.
		r = rules{options: "-p"}
	case "az":
		r = rules{after: "sql postgres mysql vm acr", options: "-p"}
	case "secret", "secrets":
		// gh, kubectl, az keyvault, fly, doppler and their like.
		r = rules{after: "set create generic put import", options: "-b --body --value --from-literal= --data", pairs: "="}
	case "kubectl", "oc":
		r = rules{after: "secret", options: "--from-literal="}
	case "aws":
		r = rules{after: "secretsmanager put-parameter", options: "--secret-string --secret-binary --value"}
	case "vault", "bao":
		r = rules{after: "login unseal put patch write", operand: secretOperand, pairs: "="}
	case "add-authtoken":
		r = rules{operand: 1}
	case "rabbitmqctl":
		r = rules{after: "add_user change_password authenticate_user", operand: 2}
	case "wpa_passphrase":
		r = rules{operand: 2}
	case "sqlplus", "expdp", "impdp", "rman":
		r = rules{pairs: "/"}
	case "xfreerdp", "wfreerdp":
		r = rules{pairs: "/p:"}
	case "mc":
		r = rules{after: "alias", operand: 5}
	default:
		return r, false
	}
	return r, true
}
