; The Windows installer. It writes only into the user's own folders, so it needs no administrator.
; installer.py defines APP, OUT and VERSION.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
Name "promview"
OutFile "${OUT}"
; There is no choice of folder, so that removing the app can never take a user's own files.
InstallDir "$LOCALAPPDATA\Programs\promview"

!include MUI2.nsh
!include LogicLib.nsh
!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\promview"
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs promview ${VERSION} for you alone. It needs no administrator and no internet.$\r$\n$\r$\nYour surveys, models and settings stay as they are."
!define MUI_FINISHPAGE_RUN "$INSTDIR\promview.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody write to a running program.
!macro StopIfRunning program
  ${If} ${FileExists} "$INSTDIR\${program}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${program}" a
    ${If} ${Errors}
      MessageBox MB_ICONEXCLAMATION "promview is open. Close it, and try again." /SD IDOK
      Abort
    ${EndIf}
    FileClose $0
  ${EndIf}
!macroend

!macro RemoveApp
  !insertmacro StopIfRunning promview.exe
  !insertmacro StopIfRunning promview-cli.exe
  RMDir /r "$INSTDIR\_internal"
  RMDir /r "$INSTDIR\manual"
  Delete "$INSTDIR\promview.exe"
  Delete "$INSTDIR\promview-cli.exe"
  Delete "$INSTDIR\LICENSE.txt"
  Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
!macroend

Section
  !insertmacro RemoveApp  ; an earlier version's libraries would be loaded among the new ones
  SetOutPath "$INSTDIR"
  File /r "${APP}"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\promview.lnk" "$INSTDIR\promview.exe"
  WriteRegStr HKCU "Software\Classes\.promview" "" "promview.survey"
  WriteRegStr HKCU "Software\Classes\promview.survey" "" "promview survey"
  WriteRegStr HKCU "Software\Classes\promview.survey\shell\open\command" "" '"$INSTDIR\promview.exe" "%1"'
  WriteRegStr HKCU "${LISTED}" DisplayName "promview"
  WriteRegStr HKCU "${LISTED}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTED}" DisplayIcon "$INSTDIR\promview.exe"
  WriteRegStr HKCU "${LISTED}" Publisher "the promview authors"
  WriteRegStr HKCU "${LISTED}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${LISTED}" NoModify 1
  WriteRegDWORD HKCU "${LISTED}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveApp
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\promview.lnk"
  DeleteRegKey HKCU "Software\Classes\.promview"
  DeleteRegKey HKCU "Software\Classes\promview.survey"
  DeleteRegKey HKCU "${LISTED}"
SectionEnd
