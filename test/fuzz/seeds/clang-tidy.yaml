Checks: '-*,mpilint-*,-mpilint-unmatched-*'
InheritParentConfig: true
CheckOptions:
  mpilint.ExcludePaths: '../vendor/*;[a-z]?.c'
  mpilint.Creates: 'ns::make:result;f:2'
  mpilint-handle-leak.Pairs: 'a_*_open/a_*_close'
  mpilint-handle-leak.Kinds: '*;-info'
