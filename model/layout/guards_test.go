package layout

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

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
		never(`proc.CheckPID(int64(id.PID)); «err != nil»`, "TestSignalRefusesNumbersThatMeanMany"),
		never(`id.PID == 1`, "TestSignalRefusesNumbersThatMeanMany"),
		never(`id.PID == os.Getpid()`, "TestSignalNeverTakesItsOwnProcess"),
		never(`presence == proc.Hidden`, "TestSignalSaysThatAHiddenProcessIsNotGone"),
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
		never(`return «row.Role == ""» }`, "TestTheTreeEndsAtWhatServesOthers"),
		never(`e.PID == os.Getpid()`, "TestTheTreeEndsAtAgentwall"),
		never(`if «f.plays(agents.Server)» {`, "TestTheTreeEndsAtADaemonWithNoClaim"),
		never("«why != \"\"» {\n\t\t\tg.spare(", "TestTheTreeEndsAtWhatServesOthers"),
		never("«why != \"\"» {\n\t\t\trow.Spared", "TestADaemonWithSessionsUnderItIsNotStopped"),
		always(`row.Status != model.Inconclusive`, "TestAnInconclusiveSessionHasNoLeftovers"),
	)
	in("model/scan/inspect.go", never(`return «row.Role == model.Editor» }`, "TestEditorsAndMultiplexersAreNeverTargets"))
	in("locks/agents/boundary.go",
		never(`boundaries[name]; «ok»`, "TestTheTreeEndsAtWhatServesOthers"),
		never(`strings.HasSuffix(firstArg(p.Argv), "[mux]")`, "TestBoundariesAreKnownByTheirPrograms"),
		never(`slices.ContainsFunc(p.Args(), makesMaster)`, "TestBoundariesAreKnownByTheirPrograms"),
		never(`strings.HasPrefix(comm, "PM2 v")`, "TestBoundariesAreKnownByTheirPrograms"),
		never(`filepath.Base(p.Script) == "supervisord"`, "TestBoundariesAreKnownByTheirPrograms"),
		never(`strings.Contains(p.Exe, dir)`, "TestBoundariesAreKnownByTheirPrograms"),
	)
	in("model/act/stop_guards.go",
		never(`pid == 1`, "TestPidsThatMeanEverythingAreRefused"),
		never(`s.Presence == proc.Absent`, "TestPidsThatMeanEverythingAreRefused"),
		never(`s.Zombie`, "TestAZombieOwnerIsStaleAndGetsNoSignal"),
		never(`s.Presence == proc.Thread`, "TestWhatIsNoProcessOfOursIsNotSignallable"),
		never(`s.Kernel`, "TestWhatIsNoProcessOfOursIsNotSignallable"),
		never(`s.Presence == proc.Hidden`, "TestWhatIsNoProcessOfOursIsNotSignallable"),
		never(`s.Ancestor`, "TestPidsThatMeanEverythingAreRefused"),
		never(`!s.Ours`, "TestWhatIsNoProcessOfOursIsNotSignallable"),
		never(`!s.InScope`, "TestStopRefusesWhatIsNotOurs"),
		never(`s.Boundary == agents.Multiplexer`, "TestEditorsAndMultiplexersAreNeverTargets"),
		never(`s.Boundary == agents.TextEditor`, "TestEditorsAndMultiplexersAreNeverTargets"),
		never(`c.Status == model.Reused`, "TestAReusedPidGetsNoSignalAndOnlyItsFileGoes"),
		never(`case «c.Status != model.Live»`, "TestPidsThatMeanEverythingAreRefused"),
		never(`c.Owner.IsZero()`, "TestAClaimWithNoOwnerToStopDirectsNoSignal"),
		never(`c.Role == model.Editor`, "TestAClaimWithNoOwnerToStopDirectsNoSignal"),
		never(`c.Role == model.Guard`, "TestAVersionLockDirectsNoSignal"),
		never(`c.Distrust != ""`, "TestAFileThatOthersCanWriteDirectsNoSignal"),
		never(`pid != 0 && c.PID != pid`, "TestADuplicateNeedsToBeToldWhichOwnerGoes"),
		never(`len(t.row.Owners) > 1`, "TestADuplicateNeedsToBeToldWhichOwnerGoes"),
		never(`c.PID == id.PID`, "TestAReusedPidGetsNoSignalAndOnlyItsFileGoes"),
	)
	in("model/act/stop_plan.go",
		never(`proc.ParsePID(*d.Request.PID); «err != nil»`, "TestPidsThatMeanEverythingAreRefused"),
		never(`signallable(pid, subject); «err != nil»`, "TestARefusalNamesThePIDThatWasGiven"),
		never(`signallable(owner.PID, d.scanner.Inspect(owner.PID)); «err != nil»`, "TestStopRefusesWhatIsNotOurs"),
		never(`row.Shared && stopper == nil`, "TestASharedDaemonIsNotStoppedForOneSession"),
		never(`d.hostsOthers(row, below); «err != nil»`, "TestADaemonWithSessionsUnderItIsNotStopped"),
		always(`if «m.Of == owner» ||`, "TestADuplicateNeedsToBeToldWhichOwnerGoes"),
	)
	in("model/act/killer.go",
		always(`m.Of == job.owner`, "TestADuplicateNeedsToBeToldWhichOwnerGoes"),
		never(`case «proc.Running(v.Identity)»`, "TestASurvivorIsReported"),
	)
	in("model/act/stop.go",
		never(`!named[key]`, "TestApplyRefusesANewOwnerOfTheSameSession"),
		never(`return «j.owner.IsZero()» &&`, "TestLeftoversThatCameAfterThePlanStay"),
		never(`d.ask(ctx, job); «err != nil»`, "TestABackgroundWorkerIsStoppedItsOwnWay"),
	)
	in("model/act/core.go",
		never(`plan.Refusal != nil`, "TestARefusedPlanStaysRefused"),
		never(`case «d.Refusal != nil»`, "TestApplyJudgesAgain"),
	)
	in("model/act/target.go",
		never(`len(d.Request.Targets) == 0`, "TestPidsThatMeanEverythingAreRefused"),
		never(`t.row.Outside`, "TestStopRefusesWhatIsNotOurs"),
		never(`strings.TrimSpace(text) == ""`, "TestPidsThatMeanEverythingAreRefused"),
		never(`return «row.Outside» }`, "TestStopRefusesWhatIsNotOurs"),
		always(`len(prefix) >= model.MinPrefix`, "TestTargetsAreNeverNamesOrLoosePrefixes"),
		atMostOne(`switch «len(found)»`, "TestTargetsAreNeverNamesOrLoosePrefixes"),
		never(`claims[0].Entry != ""`, "TestARegistryIsNoTarget"),
	)
	in("model/act/reap_plan.go",
		never(`case «c.Status == model.Live»:`, "TestNeitherCommandLineNorAgeMakesALiveLockReapable"),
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
		never(`len(prefix) < model.MinPrefix`, "TestResumeTakesNoLoosePrefixOfAConversation"),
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
	in("model/act/launch.go", never("exec.LookPath(command.Argv[0])\n\tif «err != nil»", "TestAMissingProgramIsFoundOutBeforeAnythingIsTouched"))
	in("model/act/launch_tmux.go", never(`exec.LookPath("tmux"); «err != nil»`, "TestAMissingProgramIsFoundOutBeforeAnythingIsTouched"))
	in("model/act/run_name.go",
		always(`if «err == nil» && !alive(`, "TestANameIsTakenWhileAnyPartOfItsRunIsThere"),
		always(`!alive(old.Identity)`, "TestANameIsTakenWhileAnyPartOfItsRunIsThere"),
		always(`!alive(old.Run)`, "TestANameIsTakenWhileAnyPartOfItsRunIsThere"),
		always(`lock.Token == n.token`, "TestARunReleasesOnlyItsOwnFile"),
		always(`lock.Guardian == guardian`, "TestANameIsTakenWhileAnyPartOfItsRunIsThere"),
	)
	return all
}
