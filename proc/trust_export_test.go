package proc

// Verified is Signal with a look of the test's own.
var Verified = verified
