package layout

// resumeAndControlGuards decide what may be started, answered or signalled one process at a time,
// which processes others depend on, and how a lock that blocks an agent is read.
var resumeAndControlGuards = []guard{
	// What may not be done on the host for a session in a container.
	in("model/act", survivors{"whyNotOnHost": 0}, "TestARowThatCannotBeResumedSaysWhatToDoInstead", "TestAvailableJudgesByThePublicRow",
		"TestAnAgentInAContainerIsJudgedAndStoppedFromTheHost"),
	in("model/act", survivors{"checkNotLikelyContained": 0}, "TestAConversationThatAContainerLikelyHadIsNotResumedOnTheHost"),

	// Which conversations a resume takes.
	in("model/act", survivors{"checkEnoughTerminals": 0, "planAllDown": 0},
		"TestResumingAllThatAreDownGivesEveryReasonAndEachAWindow", "TestResumeNeedsATerminalForEachSession",
		"TestAResumeMakesWayOnlyForItsOwnSession", "TestResumeDownSkipsWhatDiedLongAgo",
		"TestResumingAllThatAreDownIsNotDoneIfOneStaysDown"),
	in("model/act", survivors{"resolveOnRecord": 0}, "TestRecordsAreSearchedOnlyForAnIDThatNoRowHas",
		"TestRecordsThatCannotBeReadAreNotTakenForEmpty", "TestResumeTakesNoLoosePrefixOfAConversation",
		"TestAConversationThatWasNeverSeenGoesByItsTitle"),
	in("model/act", survivors{"resumeRow": 0}, "TestAnUnknownFolderComesFromTheRecordWithTheVerySameID", "TestWhatIsNoFileIsNoOtherUsers",
		"TestASessionOfARunComesBackUnderItsNameAndFence", "TestAFileInPlaceOfTheFolderRefusesTheResume",
		"TestResumingAllThatAreDownGivesEveryReasonAndEachAWindow", "TestAResumeDoesNoMoreAndNoLessThanItsLaunchNeeds",
		"TestAResumeMakesWayOnlyForItsOwnSession", "TestResumeSaysWhyItCannot", "TestAnotherUsersClaimIsNeitherReapedNorResumed",
		"TestAMissingProgramIsFoundOutBeforeAnythingIsTouched", "TestAnEndpointWithACredentialIsNeverStoredAndNeverLeftOut",
		"TestARowFromAContainerIsRefusedEvenIfItWasNotNamed", "TestReplaceHandsTheOwnersKeyToItsSuccessor"),
	in("model/act", survivors{"findProgram": 0, "tmuxLauncher.Describe": 0}, "TestAProgramIsFoundByItsPathOrInAnAbsoluteFolderOfPATH",
		"TestAMissingProgramIsFoundOutBeforeAnythingIsTouched", "TestResumeNeedsATerminalForEachSession"),

	// No conversation gets a second owner.
	in("model/act", survivors{"resumeAction.Available": 0, "whyStillOwned": 0, "vacate": 0},
		"TestARowThatCannotBeResumedSaysWhatToDoInstead", "TestAvailableJudgesByThePublicRow",
		"TestOnlyALivingClaimOfTheSameAgentOwnsAConversation", "TestAResumeMakesWayOnlyForItsOwnSession",
		"TestResumeNeverGuessesAConversation", "TestResumeIsRefusedWhileAnyOwnerMayLive", "TestResumeSaysWhyItCannot",
		"TestAnOwnerThatCameDuringTheStopEndsTheResume"),
	in("model/act", survivors{"checkNotOpenIn": 0, "hasNoClaim": 0}, "TestANeighbourThatCouldHaveSwitchedToAConversationBlocksItsResume",
		"TestANeighbourOfAVersionWithNoMarkerMayHaveSwitchedSessions", "TestAResumeMakesWayOnlyForItsOwnSession",
		"TestResumeNeverGuessesAConversation"),
	in("model/act", survivors{"replace": 0}, "TestAResumeDoesNoMoreAndNoLessThanItsLaunchNeeds",
		"TestAClaimWithNoOwnerToStopDirectsNoSignal", "TestAResumeMakesWayOnlyForItsOwnSession", "TestReplaceKeepsTheGuardsOfStop"),
	in("model/act", survivors{"makeWay": 0, "recheckOwners": 0, "retireDeadClaims": 0},
		"TestAResumeDoesNoMoreAndNoLessThanItsLaunchNeeds", "TestAResumeMakesWayOnlyForItsOwnSession",
		"TestAResumeRetiresOnlyDeadClaimsOfItsAgent", "TestASessionThatIsLostOrTakenDuringTheStopKeepsItsFiles",
		"TestAnOwnerThatCameDuringTheStopEndsTheResume"),
	in("model/act", survivors{"resumeOne": 0}, "TestAResumeDoesNoMoreAndNoLessThanItsLaunchNeeds", "TestResumeYieldsToAnotherUnderWay",
		"TestWithNoLockToTakeNothingIsReapedOrResumed", "TestADetachedResumeSaysHowToGetThere",
		"TestAResumeInThisTerminalLastsUntilItsAgentExits"),

	// Where a resume runs, and what is typed in its old pane.
	in("model/act", survivors{"resumePlanner.resume": 0}, "TestAResumeDoesNoMoreAndNoLessThanItsLaunchNeeds",
		"TestAResumeMakesWayOnlyForItsOwnSession", "TestResumeNeedsATerminalForEachSession", "TestReplaceKeepsTheGuardsOfStop",
		"TestTheOldPaneIsAskedForAKeyBeforeAnythingIsTouched", "TestAResumeInThisTerminalTypesNothingInTheOldPane",
		"TestADaemonsResumeNeedsNoTerminal", "TestADaemonsResumeTypesNothingInTheOldPane", "TestADetachedResumeSaysHowToGetThere",
		"TestAResumeInThisTerminalLastsUntilItsAgentExits", "TestNothingIsTypedInTheOldPaneWhileTheOwnerLives"),
	in("model/act", survivors{"inOldPane": 0}, "TestTheOldPaneIsAskedForAKeyBeforeAnythingIsTouched",
		"TestNothingIsTypedInAnOldPaneThatIsBusy", "TestAResumeDoesNoMoreAndNoLessThanItsLaunchNeeds",
		"TestNothingIsTypedInTheOldPaneWhileTheOwnerLives", "TestNothingIsTypedInAnOldPaneThatSharesItsKeys"),
	in("model/act", survivors{"planPlace": 0}, "TestThePlanNamesTheOldPaneOnlyWhileItCanTakeTheAgent",
		"TestAnEndpointWithACredentialIsNeverStoredAndNeverLeftOut", "TestResumeNeedsATerminalForEachSession",
		"TestTheOldPaneIsAskedForAKeyBeforeAnythingIsTouched", "TestADaemonsResumeNeedsNoTerminal",
		"TestAMissingProgramIsFoundOutBeforeAnythingIsTouched", "TestAResumeInThisTerminalLastsUntilItsAgentExits"),

	// A resume repeats its launch, or says how it differs.
	in("model/act", survivors{"launch.restore": 0, "prepareAs": 0, "underRun": 0}, "TestALaunchGetsEachSecretFromWhereverItIs",
		"TestACommandGetsItsOwnSettingsOrElseTheScopes", "TestARunThatIsResumedKeepsItsStateFolder",
		"TestASessionOfARunComesBackUnderItsNameAndFence", "TestAMissingProgramIsFoundOutBeforeAnythingIsTouched"),
	in("model/act", survivors{"checkSecrets": 0, "lostSecrets": 0}, "TestOnlyASecretThatTheAgentReadsRefusesAResume"),
	in("model/act", survivors{"checkFlagsRepeat": 0, "launchNotes": 0}, "TestThePlanSaysHowMuchOfALaunchIsUnknown",
		"TestResumingAllThatAreDownGivesEveryReasonAndEachAWindow", "TestOnlyAFlagThatHeldTheAgentBackRefusesAResume"),
	in("locks/agents/cmdline", survivors{"Launch": 0, "operands": 0, "Sift": 0, "isJSON": 0, "isRelativePath": 0, "unknownFlag": 0},
		"TestAFlagIsRepeatedOnlyIfItWillMeanTheSame", "TestWordsThatAreNoFlagsAreNamedAndNeverQuoted"),
	in("locks/agents/cmdline", survivors{"isCredential": 0, "holdsCredential": 0, "jsonHoldsCredential": 0},
		"TestACredentialIsToldFromTalkOfOne"),
	in("locks/agents", survivors{"classifyVariable": 0, "isRoute": 0, "holdsSecret": 0, "namesAFile": 0, "RememberEnvironment": 0},
		"TestASettingIsStoredAndASecretNeverIs"),
	in("locks/agents", survivors{"RestoreEnvironment": 0, "routesAlike": 0}, "TestARotatedKeyIsTakenOnlyFromAShellWithTheSameRoutes",
		"TestOnlyAKeyIsEverTakenToHaveRotated", "TestAResumedAgentGetsNoSettingThatItDidNotHave"),
	in("locks/agents", survivors{"NeedOf": 0, "readsVariable": 0}, "TestASecretMattersByWhatItsAgentDoesWithIt"),

	// What an answer or a prompt may reach.
	in("model/act", survivors{"checkShownWhole": 0, "checkMayContact": 0, "checkApproved": 0},
		"TestOnlyARequestThatCanBeShownIsApproved", "TestNoAgentAnswersItselfOrAnotherUsers", "TestAStepMustBeTheApprovedOne"),
	in("proc/tmux", survivors{"rowPattern": 0}, "TestAKeyGoesOnlyToTheScreenThatWasRead"),
	in("proc/screen", survivors{"Spells": 0}, "TestRowsSpellOnlyTheirOwnText"),
	in("locks/agents/claude", survivors{"answerKey": 0, "checkInputEmpty": 0, "findDialog": 0, "checkInputHolds": 0},
		"TestOnlyTheRequestsOwnDialogIsAnswered", "TestOnlyAnEmptyInputBoxTakesAPrompt",
		"TestAScreenWithNoInputBoxIsNotTakenForAnotherText"),

	// Which one process of a tree may be stopped.
	in("model/act", survivors{"checkNotSpared": 0, "checkPartOfATree": 0, "isAgent": 0},
		"TestAListenerThatMayNotBeStoppedIsRefusedInItsOwnWords", "TestAPortOfAnAgentOrADaemonIsRefused",
		"TestASessionCannotGoOnWithoutItsOwnerOrWhatThatRunsUnder", "TestAPortIsFreedAndItsAgentGoesOn", "TestALeftoverGivesUpItsPort",
		"TestAPortThatIsNotJustOneSessionsIsRefused"),

	// What a stop spares because others depend on it.
	in("model/bystander", survivors{
		"dependedOn": 0, "spare": 0, "spareHelpersOf": 0, "feeds": 0, "spareTerminalOf": 0, "spareLauncherOf": 0,
	}, "TestWhatStaysKeepsItsChildrenButNeverATarget", "TestAHelperIsSparedOnlyIfItIsTalkedToBothWays",
		"TestASharedServerKeepsTheReadersOfItsLog", "TestWhatStaysKeepsTheProgramThatMadeItsTerminal",
		"TestASharedServerKeepsALauncherThatCouldPassTermOn"),
	in("model/bystander", survivors{"DependedOn": 0, "readNeighbourhood": 0, "classify": 0, "asRunning": 0, "eachUser": 0},
		"TestOnlyALiveSessionThatStaysKeepsAServer", "TestWhatIsSparedKeepsItsServersUnlessItIsASharedDaemon",
		"TestNoClientKeepsAnOwnerOrAnAgent", "TestAnSSHMasterOfNoSessionKeepsItsProxy", "TestAPerUserDaemonIsToldByItsSockets",
		"TestSocketsAreReadOnlyWhereTheyCanMatter"),
	in("model/bystander", survivors{"InUse": 0}, "TestALeftoverIsInUseWhileWhatStaysOfItsOwnTreeNeedsIt",
		"TestATickTrustsWhatWasReadOfTheSameLeftoversForAWhile"),

	// Which daemons a stop names, with the command that would end them.
	in("model/bystander", survivors{
		"Suspects": 0, "inCall": 0, "readCalls": 0, "lifetimeOf": 0, "unaccounted": 0, "detached": 0, "mayBeInScope": 0, "servesAll": 0,
		"inOtherService": 0,
	}, "TestADaemonThatDetachedDuringACallIsASuspect", "TestNoCallsAreReadForAProcessThatIsAccountedFor",
		"TestADaemonWithAnotherExplanationIsNoSuspect", "TestEachSuspectIsNamedOnceForTheSessionWhoseCallWasOpen",
		"TestWithNoHomeGivenASuspectMayBeInAnyFolder"),

	// The locks that block an agent.
	in("locks/agents/blocking", survivors{"under": 0, "claudeProjects": 0, "repositories": 0, "gitFolder": 0},
		"TestAProjectLeadsToItsRepositoryButNotOutOfTheHome", "TestARecordedProjectIsSearchedOnlyIfItIsInReach",
		"TestNoFolderIsSearchedInAHomeThatDoesNotAnswer"),
	in("locks/agents/blocking", survivors{"ownerRecord": 0, "held": 0, "jsonOwner": 0, "lasting": 0},
		"TestALocksOwnerIsReadFromItsRecordAlone", "TestAnOwnersStartAndBootAreReadInEachForm"),
	in("locks/agents/blocking", survivors{"place": 0, "folderOnly": 0, "withOwner": 0, "qwenLease": 0, "worktree": 0, "projectIndex": 0},
		"TestAFileOfAnotherPurposeIsNoLock", "TestALeaseThatIsBeingTakenOverIsNeverRemoved",
		"TestOnlyARepositoryWithAWorkingFolderGivesItsLockOne"),
	in("locks/agents/blocking", survivors{"annotated": 0, "format.check": 0, "word": 0},
		"TestOnlyANoveltyThatBearsOnTheOwnerKeepsAFile", "TestAPlaceWithNoParserIsLeftToTheUsualOne"),
	in("locks", survivors{"Passing": 0, "Tempered": 0}, "TestOnlyAYoungLockThatMayBeHeldIsPassing",
		"TestANewerFormatProvesALivingOwnerAndNoDeadOne"),
	in("model/scan", survivors{"withoutPassing": 0, "byOpener": 0, "removalOf": 0}, "TestALockThatNamesNoOwnerGoesByWhoHasItOpen",
		"TestALockThatWasJustTakenHasARowOnlyIfItIsNamed"),

	// Who may signal whom inside a fence.
	in("proc/fence", survivors{"judge": 0, "objection": 0, "isAtOrUnder": 0, "inTree": 0, "isAgent": 0, "runsAgentOf": 0},
		"TestWhoMaySignalWhom", "TestACommandThatResetItsLimitsStillHasItsTree"),

	// The name of a run.
	in("model/run", survivors{"release": 0, "takeName": 0, "releaseFor": 0}, "TestANameIsTakenOverOnlyFromARunThatIsGoneHere",
		"TestAStateFolderThatCannotBeLockedIsNotBlamedOnAnotherRun", "TestAKilledGuardiansFileIsLeftToTheRunThatHasTakenItsName",
		"TestANameIsTakenWhileAnyPartOfItsRunIsThere", "TestARunReleasesOnlyItsOwnFile"),
}
