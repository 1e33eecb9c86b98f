package layout

// guard names functions that keep agentwall from harming a process or a file, and the tests that must notice when one is broken.
type guard struct {
	dir       string
	functions survivors
	// tests run in this order until one fails. They may be in any package.
	tests []string
}

// survivors has, for each function, the exact number of its mutants that the tests do not notice.
// A comment says what those are.
type survivors map[string]int

func in(dir string, functions survivors, tests ...string) guard { return guard{dir, functions, tests} }

var guards = []guard{
	// The verdict.
	in("locks", survivors{
		"Judge": 0, "rules": 0, "writtenInSandbox": 0, "ticksMatch": 0, "otherBoot": 0, "vouched": 0, "sameHost": 0, "expired": 0,
		"predatesBoot": 0, "contrarySign": 0, "startOffset": 0,
	}, "TestVerdictTable", "TestVerdictAtTheEdgesOfItsRules", "TestVerdictAcrossNamespaces", "TestExpiry"),

	// The one signal, and the pidfd that pins its process.
	in("proc", survivors{
		"CheckPID": 0,
		"ParsePID": 3, // a later check refuses the same text in other words
	}, "TestParsePID"),
	in("proc", survivors{
		"pin":      0,
		"verified": 2, // closing a pidfd that was never opened; an absent process fails the identity check too
	}, "TestSignalArrivesWhereNoPidfdCanBeOpened", "TestTrustAPidReusedAfterSignalsOwnCheckIsNotHit", "TestSignalLeavesNoPidfdOpen",
		"TestSignalNeverTakesItsOwnProcess", "TestSignalTakesAZombieForGone", "TestSignalRefusesNumbersThatMeanMany",
		"TestSignalSaysThatAHiddenProcessIsNotGone", "TestSignalHitsOnlyTheIdentity"),

	// The one removal, and the way back.
	in("locks", survivors{
		"Remove":   1, // waiting when nothing was set aside
		"setAside": 1, // a failed rename, which the next comparison catches
		"finish":   1, // a failed unlink
		"verify":   3, // a file that is unread, or not held open, gives the same answer further on
		"locked":   1, // a failed query for locks
	}, "TestAChangedFileNeverLosesItsName", "TestRemoveSparesAFileThatWasTouchedOrGivenAway",
		"TestRemoveSparesAFileUnderARecordLock", "TestRemoveWaitsOutTheQuarantine", "TestRemoveSparesASuccessor",
		"TestOnNFSASuccessorThatComesMidwaySurvives", "TestGroupsShareTheAgentsOwnLockAndReleaseIt",
		"TestRemoveYieldsToTheAgentsOwnLock"),
	in("locks", survivors{
		"isAside": 0, "giveFolderName": 0,
		"PutBack":         1, // a folder that cannot be opened
		"renameExclusive": 1, // a real file system without the call
		"takeName":        2, // a failed link or unlink, where the next call fails too
		"giveName":        4, // errors that the next call gives too, and the longer way to the same result
	}, "TestPutBackNeverOverwrites", "TestPutBackStaysInItsFolder", "TestPutBackTakesOnlyNamesOfOurOwn",
		"TestAFileLeftUnderBothNamesKeepsOnlyItsOwn", "TestAFileThatCouldNotBePutBackIsNotSetAside",
		"TestOnNFSASuccessorThatComesMidwaySurvives", "TestOnNFSFilesGoAndComeBackWithoutOverwriting"),
	in("locks", survivors{
		"Restore":    1, // a copy that could not be written has no name to give
		"Obstacle":   1, // a folder that cannot be written, which root never meets
		"folder.has": 1, // a file that cannot be read has another mtime too
	}, "TestOnlyAnExactCopyCountsAsRestored", "TestACopyThatCannotBeWrittenGivesItsRealCause", "TestRestore"),

	// The programs at which a tree ends.
	in("locks/agents", survivors{
		"makesMaster": 0,
		"BoundaryOf":  1, // no script is not called supervisord either
	}, "TestABoundaryIsToldFromItsLookalikes", "TestAShortNameCountsOnlyIfTheExecutableBearsItOut",
		"TestBoundariesAreKnownByTheirPrograms"),
}
