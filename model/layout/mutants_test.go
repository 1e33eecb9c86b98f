package layout

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"agentwall/proc/proctest"
)

// mutant is the program with one condition forced, and the test that must notice.
type mutant struct {
	// anchor occurs once in file. The condition is its part between « and », or all of it.
	file, anchor string
	// force goes before the condition. ON in it stands for "this is the mutant that runs".
	force string
	test  string
}

func never(anchor, test string) mutant  { return mutant{anchor: anchor, force: "!ON &&", test: test} }
func always(anchor, test string) mutant { return mutant{anchor: anchor, force: "ON ||", test: test} }

// atMostOne makes a count of matches hide that there are several.
func atMostOne(anchor, test string) mutant {
	return mutant{anchor: anchor, force: "func(n int) int { if ON { return min(n, 1) }; return n }", test: test}
}

// dir is the package of the test. What the scanner finds is tested by what the core then does.
func (m mutant) dir() string {
	if dir := path.Dir(m.file); dir != "model/scan" && dir != "locks/agents" {
		return dir
	}
	return "model/act"
}

// TestTrustEveryGuardIsTested takes out each guard and verdict rule in turn, and wants a test to fail.
// One overlay holds them all behind a switch, so that a mutant costs a test and not a build.
func TestTrustEveryGuardIsTested(t *testing.T) {
	t.Chdir("../..")
	all := mutants(t)
	overlay := writeOverlay(t, all)
	order := rand.New(rand.NewPCG(seed(t), 0)).Perm(len(all))
	if os.Getenv("AGENTWALL_TRUST") != "long" {
		order = order[:2]
	}
	if out, err := confined(t, "true").CombinedOutput(); err != nil {
		proctest.Unavailable(t, "no pid namespace can be made here: "+string(out))
	}
	if out, err := exec.Command("go", "build", "-overlay", overlay, "./model/act").CombinedOutput(); err != nil {
		t.Fatalf("a mutant does not compile: %v\n%s", err, out)
	}
	binaries, intact := map[string]string{}, map[string]func() (string, string){}
	for _, i := range order {
		m := all[i]
		if binaries[m.dir()] == "" {
			binaries[m.dir()] = filepath.Join(t.TempDir(), "mutants.test")
			if out, err := exec.Command("go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binaries[m.dir()], "./"+m.dir()).CombinedOutput(); err != nil {
				t.Fatalf("the tests of %s do not compile: %v\n%s", m.dir(), err, out)
			}
		}
		intact[m.test] = sync.OnceValues(func() (string, string) { return runTest(t, binaries[m.dir()], m, -1) })
	}
	t.Logf("%d of %d mutants run", len(order), len(all))
	for _, i := range order {
		m := all[i]
		t.Run(fmt.Sprintf("%s#%d", path.Base(m.file), i), func(t *testing.T) {
			t.Parallel()
			switch outcome, out := intact[m.test](); outcome {
			case "PASS":
			case "SKIP":
				proctest.Unavailable(t, out)
			default:
				t.Fatalf("%s does not pass with every guard in place:\n%s", m.test, out)
			}
			if outcome, out := runTest(t, binaries[m.dir()], m, i); outcome != "FAIL" {
				t.Errorf("%s does not fail without `%s` in %s:\n%s", m.test, m.anchor, m.file, out)
			}
		})
	}
}

func seed(t *testing.T) uint64 {
	t.Helper()
	n, err := strconv.ParseUint(cmp.Or(os.Getenv("AGENTWALL_SEED"), "1"), 10, 64)
	if err != nil {
		t.Fatal("AGENTWALL_SEED: ", err)
	}
	return n
}

// confined keeps every signal of a program that has lost a guard from the rest of the machine.
func confined(t *testing.T, argv ...string) *exec.Cmd {
	t.Helper()
	proctest.NeedLinux(t)
	args := []string{"--pid", "--fork", "--mount-proc", "--kill-child"}
	if os.Getuid() != 0 {
		args = append(args, "--map-current-user")
	}
	// The first shell is the namespace's init, and the second gives the test a parent that is not.
	shell := []string{"sh", "-c", `"$@" & wait $!`, "sh"}
	cmd := exec.Command(proctest.Need(t, "unshare"), slices.Concat(args, shell, shell, argv)...)
	// A process group reaches across namespaces.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// runTest gives PASS, FAIL or SKIP, or "" for a test that is missing or never finished.
func runTest(t *testing.T, binary string, m mutant, number int) (outcome, output string) {
	t.Helper()
	cmd, home := confined(t, binary, "-test.v", "-test.timeout=5m", "-test.run=^"+m.test+"$"), t.TempDir()
	cmd.Dir, cmd.Env = m.dir(), append(os.Environ(), "HOME="+home, "AGENTWALL_TRUST=", "AGENTWALL_MUTANT="+strconv.Itoa(number))
	out, _ := cmd.CombinedOutput()
	if found := regexp.MustCompile(`(?m)^--- (\w+): ` + m.test + ` `).FindSubmatch(out); found != nil {
		outcome = string(found[1])
	}
	return outcome, string(out)
}

// writeOverlay checks every anchor, and returns the file for go's -overlay.
func writeOverlay(t *testing.T, all []mutant) string {
	t.Helper()
	texts, inserts := map[string]string{}, map[string]map[int]string{}
	for i, m := range all {
		if texts[m.file] == "" {
			texts[m.file], inserts[m.file] = readFile(t, m.file), map[int]string{}
		}
		before, condition, after := "", m.anchor, ""
		if head, rest, marked := strings.Cut(m.anchor, "«"); marked {
			before = head
			condition, after, _ = strings.Cut(rest, "»")
		}
		if n := strings.Count(texts[m.file], before+condition+after); n != 1 {
			t.Errorf("%s has `%s` %d times, want once: if the guard was rewritten, its mutant must follow", m.file, m.anchor, n)
			continue
		}
		at := strings.Index(texts[m.file], before+condition+after) + len(before)
		inserts[m.file][at] += "(" + strings.ReplaceAll(m.force, "ON", fmt.Sprintf(`(runningMutant == "%d")`, i)) + " ("
		inserts[m.file][at+len(condition)] += "))"
	}
	if t.Failed() {
		t.FailNow()
	}
	dir, replace := t.TempDir(), map[string]string{}
	write := func(name, text string) string {
		name = filepath.Join(dir, strings.ReplaceAll(name, "/", "-"))
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	for file, text := range texts {
		for _, at := range slices.Backward(slices.Sorted(maps.Keys(inserts[file]))) {
			text = text[:at] + inserts[file][at] + text[at:]
		}
		selector := path.Dir(file) + "/mutant.go"
		replace[file] = write(file, text)
		replace[selector] = write(selector, "package "+path.Base(path.Dir(file))+`; import "os"; var runningMutant = os.Getenv("AGENTWALL_MUTANT")`)
	}
	index, _ := json.Marshal(struct{ Replace map[string]string }{replace})
	return write("overlay.json", string(index))
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// verdictRules has a mutant for each rule in the table, so that a new rule gets one too.
func verdictRules(t *testing.T) (rules []mutant) {
	t.Helper()
	table := regexp.MustCompile(`(?s)var rules = .*?\{(.*?)\}`).FindStringSubmatch(readFile(t, "model/verdict.go"))
	if table == nil {
		t.Fatal("model/verdict.go has no table of rules")
	}
	for i := range strings.Count(table[1], ",") {
		rules = append(rules, mutant{anchor: `rule(c, o); «decided»`, force: fmt.Sprintf("!(ON && i == %d) &&", i), test: "TestVerdictTable"})
	}
	return rules
}

func mutants(t *testing.T) (all []mutant) {
	t.Helper()
	in := func(file string, list ...mutant) {
		for _, m := range list {
			m.file = file
			all = append(all, m)
		}
	}
	in("model/verdict.go", verdictRules(t)...)
	in("model/verdict.go",
		never(`case «o.HasOpen»:`, "TestVerdictTable"),
		never(`case «o.SeenOwning»:`, "TestVerdictTable"),
		never(`o.ProcStamp.Before(c.Time())`, "TestVerdictTable"),
		never(`case «o.Expected»:`, "TestVerdictTable"),
		never(`from.OS != here.OS`, "TestVerdictTable"),
		never(`!sameHost(from.Host, here.Host)`, "TestVerdictTable"),
		never(`from.Namespace != here.Namespace`, "TestVerdictTable"),
		never(`from.MachineID != here.MachineID`, "TestVerdictTable"),
		never(`!vouched(from, here)`, "TestVerdictTable"),
		never(`o.Lock.Blind != ""`, "TestVerdictTable"),
		never(`!strings.EqualFold(c.Origin.Boot, o.Machine.Boot)`, "TestVerdictTable"),
		never(`o.Process.Zombie`, "TestVerdictTable"),
		never(`o.Process.Kernel`, "TestVerdictTable"),
		never(`&& «predatesBoot(c, o)»`, "TestVerdictTable"),
		never(`gap%zoneStep == 0`, "TestVerdictTable"),
		never(`if «o.NameRunning»`, "TestExpiry"),
	)
	in("model/identity.go",
		never(`case «pid == 0»`, "TestParsePID"),
		never(`pid < 0`, "TestParsePID"),
		never(`pid > MaxPID`, "TestParsePID"),
	)
	in("proc/signal.go",
		never(`model.CheckPID(int64(id.PID)); «err != nil»`, "TestSignalRefusesNumbersThatMeanMany"),
		never(`id.PID == 1`, "TestSignalRefusesNumbersThatMeanMany"),
		never(`id.PID == os.Getpid()`, "TestSignalNeverTakesItsOwnProcess"),
		never(`presence == model.Hidden`, "TestSignalSaysThatAHiddenProcessIsNotGone"),
		never(`p.Identity != id`, "TestSignalHitsOnlyTheIdentity"),
		never(`p.Zombie`, "TestSignalTakesAZombieForGone"),
	)
	in("locks/remove.go",
		never(`!content.Same(want)`, "TestRemoveSparesASuccessor"),
		never(`!content.ModTime.Equal(want.ModTime)`, "TestRemoveSparesAFileThatWasTouchedOrGivenAway"),
		never(`content.UID != want.UID`, "TestRemoveSparesAFileThatWasTouchedOrGivenAway"),
		never(`held != nil && locked(held)`, "TestRemoveSparesASuccessor"),
		never(`query.Type != unix.F_UNLCK`, "TestRemoveSparesAFileUnderARecordLock"),
		never("verify(d.File.Path, d.File)\n\t\tif «err != nil»", "TestAChangedFileNeverLosesItsName"),
		never(`unchanged(d.Aside, d.File); «err != nil»`, "TestRemoveSparesASuccessor"),
		never(`slices.Contains(errs, nil)`, "TestRemoveWaitsOutTheQuarantine"),
		never(`g.Coordinator != ""`, "TestRemoveYieldsToTheAgentsOwnLock"),
		never(`!isAside(filepath.Base(d.Aside))`, "TestPutBackNeverOverwrites"),
		never(`filepath.Dir(d.Aside) != filepath.Dir(d.File.Path)`, "TestPutBackStaysInItsFolder"),
	)
	in("locks/rename_linux.go", mutant{anchor: `unix.RENAME_NOREPLACE`, force: "map[bool]uint{false: 1}[ON] *", test: "TestPutBackNeverOverwrites"})
	in("model/scan/observe.go",
		never(`c.File.Mode.Perm()&0o022 != 0`, "TestAFileThatOthersCanWriteDirectsNoSignal"),
		never(`c.File.UID != uid`, "TestStopRefusesAnotherUsersProcessAndFile"),
		never(`o.Shared == "" && «containers[f.profile]»`, "TestAContainerAndItsHostDoNotReapEachOthersRecords"),
		never(`p.query.Depth == Fresh && doubted`, "TestAKernelLockIsSeenAfterItsTakerHasExited"),
	)
	in("model/scan/tree.go",
		never(`case «row.Role == model.Editor»:`, "TestTheTreeEndsAtWhatAClaimCallsAnEditorOrADaemon"),
		never(`row.Role == model.Daemon || row.Shared`, "TestTheTreeEndsAtWhatAClaimCallsAnEditorOrADaemon"),
		never(`case «row.Role == ""»:`, "TestTheTreeEndsAtWhatServesOthers"),
		never(`e.PID == os.Getpid()`, "TestTheTreeEndsAtAgentwall"),
		never(`case «f.plays(agents.Server)»:`, "TestTheTreeEndsAtADaemonWithNoClaim"),
		never("«why != \"\"» {\n\t\t\tg.spare(", "TestTheTreeEndsAtWhatServesOthers"),
		never("«why != \"\"» {\n\t\t\trow.Spared", "TestADaemonWithSessionsUnderItIsNotStopped"),
		always(`row.Status != model.Inconclusive`, "TestAnInconclusiveSessionHasNoLeftovers"),
		never(`return «row.Role == model.Editor» }`, "TestEditorsAndMultiplexersAreNeverTargets"),
	)
	in("locks/agents/boundary.go",
		never(`boundaries[name]; «ok»`, "TestTheTreeEndsAtWhatServesOthers"),
		never(`strings.HasSuffix(firstArg(p.Argv), "[mux]")`, "TestBoundariesAreKnownByTheirPrograms"),
		never(`slices.ContainsFunc(p.Args(), makesMaster)`, "TestBoundariesAreKnownByTheirPrograms"),
		never(`strings.HasPrefix(comm, "PM2 v")`, "TestBoundariesAreKnownByTheirPrograms"),
		never(`filepath.Base(p.Script) == "supervisord"`, "TestBoundariesAreKnownByTheirPrograms"),
		never(`strings.Contains(p.Exe, dir)`, "TestBoundariesAreKnownByTheirPrograms"),
	)
	in("model/act/stop_guards.go",
		never(`pid == 1`, "TestCaseEPidsThatMeanEverythingAreRefused"),
		never(`s.Presence == model.Absent`, "TestCaseEPidsThatMeanEverythingAreRefused"),
		never(`s.Zombie`, "TestAZombieOwnerIsStaleAndGetsNoSignal"),
		never(`s.Presence == model.Thread`, "TestWhatIsNoProcessOfOursIsNotSignallable"),
		never(`s.Kernel`, "TestWhatIsNoProcessOfOursIsNotSignallable"),
		never(`s.Presence == model.Hidden`, "TestWhatIsNoProcessOfOursIsNotSignallable"),
		never(`s.Ancestor`, "TestCaseEPidsThatMeanEverythingAreRefused"),
		never(`!s.Ours`, "TestWhatIsNoProcessOfOursIsNotSignallable"),
		never(`!s.InScope`, "TestStopRefusesWhatIsNotOurs"),
		never(`s.Boundary == agents.Multiplexer`, "TestEditorsAndMultiplexersAreNeverTargets"),
		never(`s.Boundary == agents.TextEditor`, "TestEditorsAndMultiplexersAreNeverTargets"),
		never(`c.Status == model.Reused`, "TestAReusedPidGetsNoSignalAndOnlyItsFileGoes"),
		never(`case «c.Status != model.Live»`, "TestCaseEPidsThatMeanEverythingAreRefused"),
		never(`c.Owner.IsZero()`, "TestAClaimWithNoOwnerToStopDirectsNoSignal"),
		never(`c.Role == model.Editor`, "TestAClaimWithNoOwnerToStopDirectsNoSignal"),
		never(`c.Role == model.Guard`, "TestAVersionLockDirectsNoSignal"),
		never(`c.Distrust != ""`, "TestAFileThatOthersCanWriteDirectsNoSignal"),
		never(`pid != 0 && c.PID != pid`, "TestADuplicateNeedsToBeToldWhichOwnerGoes"),
		never(`len(t.row.Owners) > 1`, "TestADuplicateNeedsToBeToldWhichOwnerGoes"),
		never(`c.PID == id.PID`, "TestAReusedPidGetsNoSignalAndOnlyItsFileGoes"),
	)
	in("model/act/stop_plan.go",
		never(`model.ParsePID(*d.Request.PID); «err != nil»`, "TestCaseEPidsThatMeanEverythingAreRefused"),
		never(`signallable(pid, subject); «err != nil»`, "TestARefusalNamesThePIDThatWasGiven"),
		never(`signallable(owner.PID, d.scanner.Inspect(owner.PID)); «err != nil»`, "TestStopRefusesWhatIsNotOurs"),
		never(`row.Shared && stopper == nil`, "TestASharedDaemonIsNotStoppedForOneSession"),
		never(`d.hostsOthers(row, below); «err != nil»`, "TestADaemonWithSessionsUnderItIsNotStopped"),
		always(`if «m.Of == owner» ||`, "TestADuplicateNeedsToBeToldWhichOwnerGoes"),
	)
	in("model/act/killer.go", always(`m.Of == job.owner`, "TestADuplicateNeedsToBeToldWhichOwnerGoes"))
	in("model/act/stop.go",
		never(`!named[key]`, "TestApplyRefusesANewOwnerOfTheSameSession"),
		never(`return «j.owner.IsZero()» &&`, "TestLeftoversThatCameAfterThePlanStay"),
		never(`case «proc.Running(v.Identity)»`, "TestASurvivorIsReported"),
		never(`d.ask(ctx, job); «err != nil»`, "TestABackgroundWorkerIsStoppedItsOwnWay"),
	)
	in("model/act/core.go",
		never(`plan.Refusal != nil`, "TestARefusedPlanStaysRefused"),
		never(`case «d.Refusal != nil»`, "TestApplyJudgesAgain"),
	)
	in("model/act/target.go",
		never(`len(d.Request.Targets) == 0`, "TestCaseEPidsThatMeanEverythingAreRefused"),
		never(`t.row.Outside`, "TestStopRefusesWhatIsNotOurs"),
		never(`strings.TrimSpace(text) == ""`, "TestCaseEPidsThatMeanEverythingAreRefused"),
		never(`return «row.Outside» }`, "TestStopRefusesWhatIsNotOurs"),
		always(`len(prefix) >= minPrefix`, "TestTargetsAreNeverNamesOrLoosePrefixes"),
		atMostOne(`switch «len(found)»`, "TestTargetsAreNeverNamesOrLoosePrefixes"),
		never(`claims[0].Entry != ""`, "TestARegistryIsNoTarget"),
	)
	in("model/act/reap_plan.go",
		never(`case «c.Status == model.Live»:`, "TestCaseBNeitherCommandLineNorAgeMakesALiveLockReapable"),
		never(`!d.owns(c.File)`, "TestAnotherUsersClaimIsNeitherReapedNorResumed"),
		never(`c.Removal.Never != ""`, "TestSomeFilesAreNeverRemoved"),
		never(`!takesDoubt(c) && «c.Expired»:`, "TestEachReasonToKeepAClaim"),
		never(`«!takesDoubt(c)»:`, "TestInconclusiveClaimsGoOnlyOnTheirTerms"),
		never(`c.Removal.NamedOnly != ""`, "TestSomeFilesAreNeverRemoved"),
		never(`c.Removal.Quiescent`, "TestEachReasonToKeepAClaim"),
		never(`other.Status == model.Live`, "TestEachReasonToKeepAClaim"),
		never(`other.Status == model.Inconclusive`, "TestEachReasonToKeepAClaim"),
		always(`d.Request.Force && «!d.Request.All»`, "TestInconclusiveClaimsGoOnlyOnTheirTerms"),
		never(`case «row.Status == model.Live»`, "TestALiveSessionWithNoFileIsNotReaped"),
	)
	in("model/act/reap.go",
		never(`!named[s.Key]`, "TestANewOwnerBetweenPlanAndRemovalKeepsItsLock"),
		never(`len(lost) > 0 && !d.Request.All`, "TestANewOwnerBetweenPlanAndRemovalKeepsItsLock"),
		never("slices.Concat(copies...))\n\tif «err != nil»", "TestAFullStateFolderRefusesTheReap"),
		never("«err != nil» {\n\t\treturn noCopy(err)\n\t}\n\tdefer", "TestWithNoLockToTakeNothingIsReapedOrResumed"),
		never(`!content.Same(file)`, "TestAFileThatChangedWhileItWasCopiedStays"),
	)
	in("model/act/undo.go",
		never(`!named[fmt.Sprint("copy ", batch.ID, " 0")]`, "TestUndoRefusesAnotherReapThanItsPlanNamed"),
		never(`d.Empty()`, "TestUndoNeverOverwrites"),
	)
	in("model/act/resume_plan.go",
		never(`len(d.resumes) > 1`, "TestResumeNeedsATerminalForEachSession"),
		always(`!row.Folded(d.view.Time.Time)`, "TestResumeDownSkipsWhatDiedLongAgo"),
		atMostOne(`switch «len(found)»`, "TestResumeTakesNoLoosePrefixOfAConversation"),
		never(`len(prefix) < minPrefix`, "TestResumeTakesNoLoosePrefixOfAConversation"),
		never(`if «row.Lock» {`, "TestResumeSaysWhyItCannot"),
		never(`row.SessionID == ""`, "TestResumeNeverGuessesAConversation"),
		never(`!d.owns(profile)`, "TestAnotherUsersClaimIsNeitherReapedNorResumed"),
		never(`!d.owns(c.File)`, "TestAnotherUsersClaimIsNeitherReapedNorResumed"),
		never(`err != nil || !info.IsDir()`, "TestResumeSaysWhyItCannot"),
		never(`written.After(owner.Started)`, "TestResumeNeverGuessesAConversation"),
		never(`c.Status == model.Inconclusive`, "TestResumeIsRefusedWhileAnyOwnerMayLive"),
		never(`other.Outside`, "TestResumeIsRefusedWhileAnyOwnerMayLive"),
		never(`!d.Request.Replace`, "TestResumeIsRefusedWhileAnyOwnerMayLive"),
		never(`len(row.Owners) == 0`, "TestAClaimWithNoOwnerToStopDirectsNoSignal"),
		never(`owner.PID); «err != nil»`, "TestReplaceKeepsTheGuardsOfStop"),
	)
	in("model/act/resume.go",
		never(`errors.Is(err, history.ErrBusy)`, "TestResumeYieldsToAnotherUnderWay"),
		never("«err != nil» {\n\t\treturn Refused(", "TestWithNoLockToTakeNothingIsReapedOrResumed"),
		never(`d.Refusal != nil`, "TestApplyJudgesAgain"),
		never(`d.sameStops(plan); «refusal != nil»`, "TestReplaceKeepsTheGuardsOfStop"),
		never(`terminal == nil`, "TestResumeNeedsATerminalForEachSession"),
		never(`again.Refusal != nil`, "TestAnOwnerThatCameDuringTheStopEndsTheResume"),
	)
	in("model/act/note.go",
		never(`!row.Status.Gone()`, "TestOnlyTheDeadAreDismissedAndOnlyConversationsPinned"),
		never(`action != model.Dismiss && row.Lock`, "TestOnlyTheDeadAreDismissedAndOnlyConversationsPinned"),
	)
	in("model/act/launch.go",
		never("exec.LookPath(command.Argv[0])\n\tif «err != nil»", "TestAMissingProgramIsFoundOutBeforeAnythingIsTouched"),
		never(`exec.LookPath("tmux"); «err != nil»`, "TestAMissingProgramIsFoundOutBeforeAnythingIsTouched"),
	)
	in("model/act/run.go",
		always(`if «err == nil» && !alive(`, "TestANameIsTakenWhileAnyPartOfItsRunIsThere"),
		always(`!alive(old.Identity)`, "TestANameIsTakenWhileAnyPartOfItsRunIsThere"),
		always(`!alive(old.Run)`, "TestANameIsTakenWhileAnyPartOfItsRunIsThere"),
		always(`lock.Token == n.token`, "TestARunReleasesOnlyItsOwnFile"),
		always(`lock.Guardian == guardian`, "TestANameIsTakenWhileAnyPartOfItsRunIsThere"),
	)
	return all
}
