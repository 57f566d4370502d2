title: SQL Server
kind: sql
engine: sqlserver
category: data
description:
  en: Ask questions of a SQL Server database.
  de: Fragen an eine Datenbank in SQL Server stellen.
guide:
  en: |
    Make a login that can only read what people may ask about:

    ```sql
    CREATE LOGIN errand_reader WITH PASSWORD = '…';
    CREATE USER errand_reader FOR LOGIN errand_reader;
    ALTER ROLE db_datareader ADD MEMBER errand_reader;
    ```

    A login that may do more must confirm each query. For a Windows login (NTLM), enter the user name as `DOMAIN\user`. For a named instance, enter its port.
  de: |
    Lege einen Login an, der nur lesen kann, wonach gefragt werden darf:

    ```sql
    CREATE LOGIN errand_reader WITH PASSWORD = '…';
    CREATE USER errand_reader FOR LOGIN errand_reader;
    ALTER ROLE db_datareader ADD MEMBER errand_reader;
    ```

    Ein Login, der mehr darf, muss jede Abfrage bestätigen. Für einen Windows-Login (NTLM) gibst du den Benutzernamen als `DOMAIN\user` an, für eine benannte Instanz ihren Port.
examples:
  - en: Which ten customers ordered the most last quarter?
    de: Welche zehn Kunden haben im letzten Quartal am meisten bestellt?
  - en: Give me all unpaid invoices as a file.
    de: Gib mir alle unbezahlten Rechnungen als Datei.
data:
  en: The database gets SQL statements, and the caller's email where a saved query uses it.
  de: Die Datenbank erhält SQL-Anweisungen, und die E-Mail-Adresse der fragenden Person, wo eine gespeicherte Abfrage sie verwendet.
